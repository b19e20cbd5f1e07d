package facc;

import java.util.concurrent.atomic.LongAdder;

/** A method that has native code. */
abstract class Route {
    /** Its index in {@code Generated.ROUTES}, by which the library knows it too. */
    final int number;
    final String name;
    /** Its class, its own name and its descriptor, as the JVM spells them. */
    final String owner;
    final String method;
    final String descriptor;
    final LongAdder accelerated = new LongAdder();
    final LongAdder fallback = new LongAdder();

    Route(int number, String name, String owner, String method, String descriptor) {
        this.number = number;
        this.name = name;
        this.owner = owner;
        this.method = method;
        this.descriptor = descriptor;
    }

    /** Gives null, with a line in the log, unless the loader has the very classes that were translated. */
    final Packer bind(ClassLoader loader) {
        try {
            for (String needed : Agent.text("needs" + number + ".txt").split("\n")) {
                if (!needed.isEmpty() && !Classes.isVerified(needed, loader)) {
                    return null;
                }
            }
            return Generated.packer(number, loader);
        } catch (Exception | LinkageError error) {
            Agent.log(name + " runs its original: " + error);
            return null;
        }
    }
}
