import java.util.Random;

/** Transforms, and methods that are nearly transforms. The comment on each says why it must be kept. */
public final class Transforms {
    static int calls;
    static double gain = 1;

    static void halving(double[] re, double[] im) {
        int n = re.length;
        if (n == 1) {
            return;
        }
        double[] evenRe = new double[n / 2], evenIm = new double[n / 2], oddRe = new double[n / 2], oddIm = new double[n / 2];
        for (int i = 0; i < n / 2; i++) {
            evenRe[i] = re[2 * i];
            evenIm[i] = im[2 * i];
            oddRe[i] = re[2 * i + 1];
            oddIm[i] = im[2 * i + 1];
        }
        halving(evenRe, evenIm);
        halving(oddRe, oddIm);
        for (int k = 0; k < n / 2; k++) {
            double cos = Math.cos(-2 * Math.PI * k / n), sin = Math.sin(-2 * Math.PI * k / n);
            double turnedRe = cos * oddRe[k] - sin * oddIm[k], turnedIm = sin * oddRe[k] + cos * oddIm[k];
            re[k] = evenRe[k] + turnedRe;
            im[k] = evenIm[k] + turnedIm;
            re[k + n / 2] = evenRe[k] - turnedRe;
            im[k + n / 2] = evenIm[k] - turnedIm;
        }
    }

    static double[] spectrum(double[] re, double[] im) {
        double[] a = re.clone(), b = im.clone(), bins = new double[2 * re.length];
        halving(a, b);
        for (int k = 0; k < a.length; k++) {
            bins[2 * k] = gain * a[k];
            bins[2 * k + 1] = gain * b[k];
        }
        return bins;
    }

    static void clamped(double[] re, double[] im) { halving(re, im); re[3] = Math.min(re[3], 1e200); } // not linear
    static void squared(double[] re, double[] im) { halving(re, im); re[1] += 1e-200 * re[2] * re[2]; } // not linear
    static void counted(double[] re, double[] im) { calls++; halving(re, im); } // it writes to `Transforms.calls`
    static void picky(double[] re, double[] im) { if (re[0] == 12345) throw new Error(); halving(re, im); } // depends on its samples

    /** Prints one bin for each gain. */
    public static void main(String[] arguments) {
        double[] re = new Random(1).doubles(512).toArray();
        for (double next : new double[] {1, 3, 1}) {
            gain = next;
            System.out.printf("%.8f%n", spectrum(re, new double[512])[6]);
        }
        halving(re, new double[512]);
    }
}
