package facc;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.ProtectionDomain;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Compares each class that a route rests on with the one that was translated, and hands the JVM the patched ones. */
final class Classes implements ClassFileTransformer {
    /** For each such class that has been loaded, whether it has had the right bytes every time. */
    private static final Map<String, Boolean> IS_SAME = new ConcurrentHashMap<>();
    /** The loader of each patched class. */
    private static final Map<String, ClassLoader> LOADERS = new ConcurrentHashMap<>();
    private static boolean trustsAll;

    private final Map<String, BigInteger> digests = new HashMap<>();
    private final Map<String, byte[]> patches = new HashMap<>();
    private final MessageDigest sha1;

    /** Each line of the list has a digest, the file of the patched class or a dash, and the class's name. */
    Classes() throws IOException, NoSuchAlgorithmException {
        for (String line : Agent.text("classes.txt").split("\n")) {
            String[] words = line.split(" ", 3);
            digests.put(words[2], new BigInteger(words[0], 16));
            if (!words[1].equals("-")) {
                patches.put(words[2], Agent.resource(words[1]));
            }
        }

        // Whatever this loads must not be loaded in the middle of `transform`.
        sha1 = MessageDigest.getInstance("SHA-1");
        digest(new byte[1]);
    }

    static void trustAll() {
        trustsAll = true;
    }

    private synchronized BigInteger digest(byte[] bytes) {
        return new BigInteger(1, sha1.digest(bytes));
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        BigInteger wanted = name == null ? null : digests.get(name);
        if (wanted == null) {
            return null;
        }
        if (!wanted.equals(digest(bytes))) {
            IS_SAME.put(name, false);
            Agent.log(name.replace('/', '.') + " differs from the class that was verified, so the originals that use it run");
            return null;
        }
        IS_SAME.putIfAbsent(name, true);

        byte[] patch = patches.get(name);
        if (patch == null) {
            return null;
        }
        if (!seesAgent(loader) || LOADERS.computeIfAbsent(name, first -> loader) != loader) {
            Agent.log(name.replace('/', '.') + " has a class loader that the agent cannot serve, so its originals run");
            return null;
        }
        return patch;
    }

    private static boolean seesAgent(ClassLoader loader) {
        try {
            return Class.forName(Agent.class.getName(), false, loader) == Agent.class;
        } catch (ClassNotFoundException | LinkageError error) {
            return false;
        }
    }

    static ClassLoader loaderOfPatched(String name) {
        return LOADERS.get(name);
    }

    /** Loads a class without initialising it, and tells whether it is the one that was translated. */
    static boolean isVerified(String name, ClassLoader loader) throws ClassNotFoundException {
        Class.forName(name.replace('/', '.'), false, loader);
        if (!trustsAll && !IS_SAME.containsKey(name)) {
            Agent.log(name.replace('/', '.') + " was loaded before the agent, so the originals that use it run");
        }
        return trustsAll || IS_SAME.getOrDefault(name, false);
    }
}
