package facc;

import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Compares an adapter with the JVM's own original, in one setting and on private arrays of noise.
 *
 * <p>The build has shown that no sample steers the translated code, so what holds for noise holds for any samples.
 */
final class Trial {
    private static final double DOUBLE_TOLERANCE = 1e-10;
    private static final double FLOAT_TOLERANCE = 1e-4;
    /** A term that is not linear would stand out at one of these. */
    private static final double[] LEVELS = {1, 0x1p-30, 0x1p30};

    private final Transform transform;
    private final Port[] ports;
    private final Object[] arguments;
    private final Transform.Scratch scratch;
    private final SplittableRandom random = new SplittableRandom(1);

    /** Whether the adapter took the call, and gave something else than the original. */
    boolean hasDisagreed;
    /** The largest difference in any number, over the root mean square of all. */
    double error;

    /** What the original writes: one range of each array, and perhaps a new array. */
    static final class Effect {
        final int[] starts;
        final int[] ends;
        int resultLength;

        Effect(int ports) {
            starts = new int[ports];
            ends = new int[ports];
        }
    }

    /** The scratch must hold the setting of these arguments. */
    Trial(Transform transform, Object[] arguments, Transform.Scratch scratch) {
        this.transform = transform;
        this.arguments = arguments;
        this.scratch = scratch;
        ports = transform.ports;
    }

    /** Gives null unless it has passed. */
    Effect run() {
        // Beyond the translated code the original could print, or do anything else.
        if (!Native.follows(transform.number, scratch.setting.address)) {
            return null;
        }

        scratch.isInTrial = true;
        try {
            Effect effect = null;
            for (double level : LEVELS) {
                effect = runAt(level, effect == null);
                if (effect == null) {
                    break;
                }
            }
            return effect;
        } catch (ReflectiveOperationException | Buffer.Full | OutOfMemoryError failed) {
            return null;
        } finally {
            scratch.isInTrial = false;
        }
    }

    private Effect runAt(double level, boolean isFirst) throws ReflectiveOperationException {
        Object[] given = arguments.clone();
        Object[] expected = new Object[ports.length];
        Object[] actual = new Object[ports.length];
        int margin = transform.mostPlanned;
        for (int index = 0; index < ports.length; index++) {
            int length = Array.getLength(ports[index].array(arguments));
            actual[index] = noise(ports[index].shift, length, level);
            expected[index] = Port.newArray(ports[index].shift, length);
            System.arraycopy(actual[index], 0, expected[index], 0, length);
            ports[index].replace(given, expected[index]);
            margin = Math.max(margin, 2 * length);
        }

        Object expectedResult = callOriginal(given);
        Effect effect = effectOf(actual, expected, expectedResult);
        if (effect == null) {
            return null;
        }
        if (isFirst) {
            transform.runAdapter(actual, effect.resultLength, margin, scratch, true);
        }
        if (!transform.runAdapter(actual, effect.resultLength, margin, scratch, false)) {
            return null;
        }

        Object result = transform.copyOut(actual, effect, scratch.samples);
        hasDisagreed = transform.resultShift > 0 && !agree(result, expectedResult, 0, effect.resultLength);
        for (int index = 0; index < ports.length; index++) {
            hasDisagreed |= !agree(actual[index], expected[index], effect.starts[index], effect.ends[index]);
        }
        hasDisagreed |= !areMarginsIntact(actual, effect, margin);
        return hasDisagreed ? null : effect;
    }

    private Object callOriginal(Object[] given) throws ReflectiveOperationException {
        if (Modifier.isStatic(transform.original.getModifiers())) {
            return transform.original.invoke(null, given);
        }
        return transform.original.invoke(given[0], Arrays.copyOfRange(given, 1, given.length));
    }

    private Object noise(int shift, int length, double level) {
        Object array = Port.newArray(shift, length);
        for (int at = 0; at < length; at++) {
            double sample = level * random.nextDouble(-1, 1);
            if (array instanceof double[]) {
                ((double[]) array)[at] = sample;
            } else {
                ((float[]) array)[at] = (float) sample;
            }
        }
        return array;
    }

    private static double get(Object array, int at) {
        return array instanceof double[] ? ((double[]) array)[at] : ((float[]) array)[at];
    }

    /** Gives null if the original leaves gaps, in which other threads may be working, or if it writes too little to gain. */
    private Effect effectOf(Object[] before, Object[] after, Object result) {
        Effect effect = new Effect(ports.length);
        effect.resultLength = result == null ? 0 : Array.getLength(result);
        long written = effect.resultLength;
        long copied = 0;

        for (int index = 0; index < ports.length; index++) {
            int length = Array.getLength(before[index]);
            int changed = 0;
            for (int at = 0; at < length; at++) {
                if (get(before[index], at) != get(after[index], at)) {
                    effect.starts[index] = changed++ == 0 ? at : effect.starts[index];
                    effect.ends[index] = at + 1;
                }
            }
            if (changed != effect.ends[index] - effect.starts[index]) {
                return null;
            }
            written += changed;
            copied += length;
        }
        return written >= Transform.LEAST_NUMBERS && copied <= 4 * written ? effect : null;
    }

    private boolean agree(Object actual, Object expected, int start, int end) {
        double worst = 0;
        double power = 0;
        for (int at = start; at < end; at++) {
            worst = Math.max(worst, Math.abs(get(actual, at) - get(expected, at)));
            power += get(expected, at) * get(expected, at);
        }

        double relative = worst == 0 ? 0 : worst / Math.sqrt(power / (end - start));
        error = Math.max(error, relative);
        return relative <= (actual instanceof double[] ? DOUBLE_TOLERANCE : FLOAT_TOLERANCE);
    }

    /** Later calls have no margins, so the adapter must write nothing there. */
    private boolean areMarginsIntact(Object[] arrays, Effect effect, int margin) {
        for (int index = 0; index <= ports.length; index++) {
            long bytes = index < ports.length
                ? (long) Array.getLength(arrays[index]) << ports[index].shift : (long) effect.resultLength << transform.resultShift;
            long end = scratch.samples.get(8L * index) + bytes;
            for (long at = 0; at < 8L * margin; at += 4) {
                if (Memory.getInt(null, end + at) != -1) {
                    return false;
                }
            }
        }
        return true;
    }
}
