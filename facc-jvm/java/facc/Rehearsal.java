package facc;

import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * What the build asks a real JVM about transforms. It is not in the agent's jar.
 *
 * <p>Its arguments are {@code states} or {@code verify}, the sizes with commas between them, and the numbers of routes.
 */
public final class Rehearsal {
    private static final int MOST_CALLS = 3000;

    private final Transform transform;
    private final Packer packer;
    private final Transform.Scratch scratch = Transform.scratch();

    private int calls;
    private int passed;
    private int disagreed;
    private double error;

    private Rehearsal(Transform transform) {
        this.transform = transform;
        packer = transform.packer(ClassLoader.getSystemClassLoader());
    }

    /** Writes its answers to files in the working folder, since the user's classes may print. */
    public static void main(String[] words) throws IOException {
        int[] sizes = Arrays.stream(words[1].split(",")).mapToInt(Integer::parseInt).toArray();
        for (String number : Arrays.asList(words).subList(2, words.length)) {
            try (PrintStream answers = new PrintStream(Files.newOutputStream(Path.of(number + ".txt")), true)) {
                try {
                    new Rehearsal((Transform) Generated.ROUTES[Integer.parseInt(number)]).answer(words[0], sizes, answers);
                } catch (Exception | LinkageError | VirtualMachineError failed) {
                    Throwable cause = failed.getCause() == null ? failed : failed.getCause();
                    answers.println("failed " + cause.toString().replace('\n', ' '));
                }
            }
        }
        Runtime.getRuntime().halt(0);
    }

    private void answer(String question, int[] sizes, PrintStream answers) throws Exception {
        if (packer == null) {
            throw new IllegalStateException("its classes cannot be loaded");
        }
        for (String name : Agent.text("statics" + transform.number + ".txt").split("\n")) {
            if (!name.isEmpty()) {
                Class.forName(name.replace('/', '.'), true, ClassLoader.getSystemClassLoader());
            }
        }

        for (int size : sizes) {
            Object[] arguments = firstArguments(size);
            if (arguments == null) {
                continue;
            }
            if (question.equals("states")) {
                Path file = Path.of(transform.number + "-" + size + ".bin");
                Files.write(file, state(arguments));
                answers.println("state " + size);
            } else {
                calls = 0;
                tryEach(arguments, 0, size);
            }
        }
        answers.println("done " + passed + " " + disagreed + " " + error);
    }

    private byte[] state(Object[] arguments) {
        Buffer row = scratch.setting;
        row.clear();
        packer.shared(arguments, row, null);
        return row.read(new byte[(int) row.end], 0, row.end, 0);
    }

    private int receivers() {
        return Modifier.isStatic(transform.original.getModifiers()) ? 0 : 1;
    }

    /** Nulls, after a receiver for this size if the method has one. Gives null if none can be made. */
    private Object[] firstArguments(int size) throws ReflectiveOperationException {
        Object[] arguments = new Object[receivers() + transform.original.getParameterCount()];
        if (receivers() == 0) {
            return arguments;
        }
        arguments[0] = receiver(transform.original.getDeclaringClass(), size);
        return arguments[0] == null ? null : arguments;
    }

    private static Object receiver(Class<?> type, int size) throws ReflectiveOperationException {
        for (Field field : type.getDeclaredFields()) {
            if (field.getName().equals("MODULE$") && Modifier.isStatic(field.getModifiers())) {
                field.setAccessible(true);
                return field.get(null);
            }
        }

        // One that takes a size comes first, and then the shortest.
        List<Constructor<?>> constructors = new ArrayList<>(Arrays.asList(type.getDeclaredConstructors()));
        constructors.sort(Comparator.comparing((Constructor<?> one) -> !takesSize(one))
            .thenComparing(Constructor::getParameterCount).thenComparing(Constructor::toString));
        for (Constructor<?> constructor : constructors) {
            Object[] values = new Object[constructor.getParameterCount()];
            int number = size;
            for (int index = 0; index < values.length; index++) {
                Class<?> parameter = constructor.getParameterTypes()[index];
                List<Object> choices = choices(parameter, number);
                values[index] = choices.isEmpty() ? null : choices.get(0);
                // An integer after the size is most often the sign of a forward transform.
                number = parameter == int.class || parameter == long.class ? -1 : number;
            }
            try {
                if (!Arrays.asList(values).contains(null)) {
                    constructor.setAccessible(true);
                    return constructor.newInstance(values);
                }
            } catch (ReflectiveOperationException refused) {
                // It does not take this size.
            }
        }
        return null;
    }

    private static boolean takesSize(Constructor<?> constructor) {
        List<Class<?>> types = Arrays.asList(constructor.getParameterTypes());
        return types.contains(int.class) || types.contains(long.class);
    }

    /** The values that a parameter is tried with. */
    private static List<Object> choices(Class<?> type, int size) {
        int bits = Integer.numberOfTrailingZeros(size);
        if (type == int.class) {
            return List.of(size, 0, 1, -1, bits, 2 * size);
        }
        if (type == long.class) {
            return List.of((long) size, 0L, 1L, -1L, (long) bits, 2L * size);
        }
        if (type == double.class) {
            return List.of(1.0, -1.0);
        }
        if (type == float.class) {
            return List.of(1f, -1f);
        }
        if (type == boolean.class) {
            return List.of(false, true);
        }
        if (type == double[][].class || type == float[][].class) {
            return List.of(Array.newInstance(type.getComponentType(), 0));
        }
        return type.isEnum() ? Arrays.asList((Object[]) type.getEnumConstants()) : List.of();
    }

    /** Tries each choice for the parameter or the port with this index, and for those after it. */
    private void tryEach(Object[] arguments, int index, int size) {
        Class<?>[] types = transform.original.getParameterTypes();
        if (index == types.length + transform.ports.length) {
            tryCall(arguments);
            return;
        }

        if (index < types.length) {
            List<Object> choices = choices(types[index], size);
            for (Object choice : choices.isEmpty() ? Arrays.asList((Object) null) : choices) {
                Object[] more = arguments.clone();
                more[receivers() + index] = choice;
                tryEach(more, index + 1, size);
            }
            return;
        }

        Port port = transform.ports[index - types.length];
        if (port.isField()) {
            tryEach(arguments, index + 1, size);
            return;
        }
        for (int length : new int[] {size, 2 * size, size + 2, 2 * size + 1}) {
            Object[] more = arguments.clone();
            port.replace(more, Port.newArray(port.shift, length));
            tryEach(more, index + 1, size);
        }
    }

    private void tryCall(Object[] arguments) {
        Object[] arrays = transform.arrays(arguments);
        if (arrays == null || ++calls > MOST_CALLS) {
            return;
        }

        transform.pack(arguments, arrays, scratch.setting);
        Trial trial = new Trial(transform, arguments, scratch);
        if (trial.run() != null) {
            passed++;
            error = Math.max(error, trial.error);
        } else if (trial.hasDisagreed) {
            disagreed++;
        }
    }
}
