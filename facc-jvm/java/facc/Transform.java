package facc;

import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;

/**
 * The route of an FFT.
 *
 * <p>A call's <em>setting</em> is all that the method reads apart from samples: sizes, flags, fields, and every entry of
 * every table. The adapter takes a call only if a {@link Trial} has passed with the very same setting.
 */
final class Transform extends Route {
    /** A call with fewer numbers gains less than the guard costs. */
    static final int LEAST_NUMBERS = 256;
    private static final int MOST_NUMBERS = 1 << 22;
    private static final int MOST_SETTINGS = 64;
    private static final long MOST_SETTING_BYTES = 16 << 20;
    /** A thread keeps no more memory than this between calls. */
    private static final long KEPT_BYTES = 2 << 20;
    /** Stands for the result of a method that has none. */
    private static final Object DONE = new Object();

    private static final ThreadLocal<Scratch> SCRATCH = ThreadLocal.withInitial(Scratch::new);

    final Port[] ports;
    /** The elements of the array that it returns have 2^resultShift bytes. It is 0 if there is none. */
    final int resultShift;
    /** The most numbers that the adapter may touch in an array because of a plan's size. */
    final int mostPlanned;

    private volatile Packer packer;
    private boolean isBound;
    Method original;
    private volatile Setting[] settings = {};
    private long settingBytes;

    /** What one thread needs for a call. */
    static final class Scratch {
        final Buffer setting = new Buffer(MOST_SETTING_BYTES / 2);
        final Buffer samples = new Buffer(256 << 20);
        /** Set while a trial runs the original, whose guard and those inside it then stand aside. */
        boolean isInTrial;
    }

    private static final class Setting {
        final Buffer bytes;
        /** Null if the trial failed. */
        final Trial.Effect effect;

        Setting(Buffer bytes, Trial.Effect effect) {
            this.bytes = bytes;
            this.effect = effect;
        }
    }

    Transform(int number, String name, String owner, String method, String descriptor, Port[] ports, int resultShift,
            int mostPlanned) {
        super(number, name, owner, method, descriptor);
        this.ports = ports;
        this.resultShift = resultShift;
        this.mostPlanned = mostPlanned;
    }

    static Scratch scratch() {
        return SCRATCH.get();
    }

    /** Gives null if the classes are not the verified ones. */
    synchronized Packer packer(ClassLoader loader) {
        if (isBound) {
            return packer;
        }
        isBound = true;

        Packer bound = bind(loader);
        try {
            if (bound != null) {
                Class<?>[] parameters = MethodType.fromMethodDescriptorString(descriptor, loader).parameterArray();
                original = bound.type(owner.replace('/', '.')).getDeclaredMethod(method, parameters);
                original.setAccessible(true);
                for (Port port : ports) {
                    port.bind(bound);
                }
                packer = bound;
            }
        } catch (ReflectiveOperationException | RuntimeException | LinkageError error) {
            Agent.log(name + " runs its original: " + error);
        }
        return packer;
    }

    /** Runs a call, and gives its result. It gives null, with nothing written, if the original must run. */
    Object run(Object[] arguments) {
        Scratch scratch = scratch();
        if (scratch.isInTrial) {
            return null;
        }

        Object result = null;
        try {
            result = tryToRun(arguments, scratch);
        } catch (Buffer.Full full) {
            // The call is too large.
        } finally {
            scratch.setting.shrinkTo(KEPT_BYTES);
            scratch.samples.shrinkTo(KEPT_BYTES);
        }
        (result == null ? fallback : accelerated).increment();
        return result;
    }

    private Object tryToRun(Object[] arguments, Scratch scratch) {
        Packer bound = packer != null ? packer : packer(Classes.loaderOfPatched(owner));
        Object[] arrays = bound == null ? null : arrays(arguments);
        if (arrays == null) {
            return null;
        }

        pack(arguments, arrays, scratch.setting);
        Trial.Effect effect = effectOf(arguments, scratch);
        if (effect == null || !runAdapter(arrays, effect.resultLength, 0, scratch, false)) {
            return null;
        }
        return copyOut(arrays, effect, scratch.samples);
    }

    /** The arrays of samples, if they are different ones and of a size that can gain. */
    Object[] arrays(Object[] arguments) {
        Object[] arrays = new Object[ports.length];
        long numbers = 0;
        for (int index = 0; index < ports.length; index++) {
            arrays[index] = ports[index].array(arguments);
            if (arrays[index] == null) {
                return null;
            }
            for (int earlier = 0; earlier < index; earlier++) {
                if (arrays[earlier] == arrays[index]) {
                    return null;
                }
            }
            numbers += Array.getLength(arrays[index]);
        }
        return numbers >= LEAST_NUMBERS && numbers <= MOST_NUMBERS ? arrays : null;
    }

    void pack(Object[] arguments, Object[] arrays, Buffer setting) {
        setting.clear();
        packer.shared(arguments, setting, null);
        for (Object array : arrays) {
            setting.set(setting.reserve(8), Array.getLength(array));
        }
    }

    private Trial.Effect effectOf(Object[] arguments, Scratch scratch) {
        Buffer wanted = scratch.setting;
        Setting[] known = settings;
        for (Setting setting : known) {
            if (setting.bytes.end == wanted.end && Native.same(setting.bytes.address, wanted.address, wanted.end)) {
                return setting.effect;
            }
        }
        if (known.length >= MOST_SETTINGS || settingBytes + wanted.end > MOST_SETTING_BYTES) {
            return null;
        }

        Buffer copy = new Buffer(wanted.end);
        copy.reserve(wanted.end);
        Memory.copy(null, wanted.address, null, copy.address, wanted.end);
        Setting setting = new Setting(copy, new Trial(this, arguments, scratch).run());
        remember(setting);
        return setting.effect;
    }

    private synchronized void remember(Setting setting) {
        Setting[] more = Arrays.copyOf(settings, settings.length + 1);
        more[settings.length] = setting;
        settingBytes += setting.bytes.end;
        settings = more;
    }

    /**
     * Copies the arrays beside the heap, and runs the adapter there. The buffer starts with the address of each, and of
     * the result. Each is followed by {@code margin} numbers that are NaN.
     */
    boolean runAdapter(Object[] arrays, int resultLength, int margin, Scratch scratch, boolean isPriming) {
        Buffer samples = scratch.samples;
        samples.clear();
        samples.reserve(8L * (ports.length + 1));
        for (int index = 0; index <= ports.length; index++) {
            long bytes = index < ports.length
                ? (long) Array.getLength(arrays[index]) << ports[index].shift : (long) resultLength << resultShift;
            // Arrays that lie a power of two apart would compete for the same lines of the cache.
            samples.reserve(-samples.end & 63 | 64);
            long start = samples.reserve(bytes + 8L * margin);
            samples.set(8L * index, start);
            for (long at = start + (bytes & -8L); margin > 0 && at < samples.end; at += 8) {
                samples.set(at, -1);
            }
            if (index < ports.length) {
                Memory.copy(arrays[index], Memory.ARRAY_START, null, samples.address + start, bytes);
            }
        }

        for (int index = 0; index <= ports.length; index++) {
            samples.set(8L * index, samples.get(8L * index) + samples.address);
        }
        boolean isTaken = Native.transform(number, scratch.setting.address, samples.address, isPriming);
        Reference.reachabilityFence(scratch);
        return isTaken;
    }

    /** Writes what the original would have written, and nothing else. */
    Object copyOut(Object[] arrays, Trial.Effect effect, Buffer samples) {
        Object result = DONE;
        if (resultShift > 0) {
            result = Port.newArray(resultShift, effect.resultLength);
            Memory.copy(null, samples.get(8L * ports.length), result, Memory.ARRAY_START, (long) effect.resultLength << resultShift);
        }

        for (int index = 0; index < ports.length; index++) {
            long start = (long) effect.starts[index] << ports[index].shift;
            long end = (long) effect.ends[index] << ports[index].shift;
            Memory.copy(null, samples.get(8L * index) + start, arrays[index], Memory.ARRAY_START + start, end - start);
        }
        return result;
    }
}
