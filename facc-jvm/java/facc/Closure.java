package facc;

import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/** A function object that has a kernel, with the values that it has captured. */
final class Closure {
    /** The lambdas of Spark's Java interface that only call the one function that they hold. */
    private static final String[] WRAPPERS = {
        "$anonfun$toScalaFunction$", "$anonfun$toScalaFunction2$", "$anonfun$pairFunToScalaFun$", "$anonfun$filter$",
        "$anonfun$mapToDouble$",
    };

    /** For each class of function, once it has been met: its kernel, with no captured values. */
    private static final ClassValue<AtomicReference<Optional<Closure>>> KNOWN = new ClassValue<>() {
        @Override
        protected AtomicReference<Optional<Closure>> computeValue(Class<?> type) {
            return new AtomicReference<>();
        }
    };

    final Kernel kernel;
    final Packer packer;
    final Object[] captured;

    private Closure(Kernel kernel, Packer packer, Object[] captured) {
        this.kernel = kernel;
        this.packer = packer;
        this.captured = captured;
    }

    /** Gives null if the function has no kernel. */
    static Closure of(Object function) {
        SerializedLambda lambda = describe(function);
        if (lambda != null && isWrapper(lambda)) {
            return of(lambda.getCapturedArg(0));
        }

        AtomicReference<Optional<Closure>> known = KNOWN.get(function.getClass());
        if (known.get() == null) {
            known.set(Optional.ofNullable(bind(function.getClass(), lambda)));
        }
        Closure bound = known.get().orElse(null);
        if (bound == null) {
            return null;
        }

        Object[] captured = {function};
        if (lambda != null) {
            captured = new Object[lambda.getCapturedArgCount()];
            for (int index = 0; index < captured.length; index++) {
                captured[index] = lambda.getCapturedArg(index);
            }
        }
        return new Closure(bound.kernel, bound.packer, captured);
    }

    /** A lambda is known by its target, by how many values it captures, and by the types that it is called with. */
    private static Closure bind(Class<?> type, SerializedLambda lambda) {
        for (Route route : Generated.ROUTES) {
            boolean isIt = lambda == null
                ? route.descriptor.isEmpty() && route.owner.equals(type.getName().replace('.', '/'))
                : route.owner.equals(lambda.getImplClass()) && route.method.equals(lambda.getImplMethodName())
                    && route.descriptor.equals(lambda.getImplMethodSignature() + lambda.getCapturedArgCount()
                        + lambda.getInstantiatedMethodType());
            if (isIt && route instanceof Kernel) {
                Packer packer = route.bind(type.getClassLoader());
                return packer == null ? null : new Closure((Kernel) route, packer, null);
            }
        }
        return null;
    }

    private static boolean isWrapper(SerializedLambda lambda) {
        if (lambda.getImplClass().startsWith("org/apache/spark/api/java/") && lambda.getCapturedArgCount() == 1) {
            for (String wrapper : WRAPPERS) {
                if (lambda.getImplMethodName().startsWith(wrapper)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Every function that Spark ships can be serialised, and a lambda then tells what it is. Null for anything else. */
    static SerializedLambda describe(Object function) {
        Class<?> type = function.getClass();
        if (!type.isSynthetic() || !type.getName().contains("$$Lambda")) {
            return null;
        }
        try {
            Method replace = type.getDeclaredMethod("writeReplace");
            replace.setAccessible(true);
            return (SerializedLambda) replace.invoke(function);
        } catch (ReflectiveOperationException | RuntimeException error) {
            return null;
        }
    }
}
