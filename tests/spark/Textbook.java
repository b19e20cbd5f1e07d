import java.io.Serializable;

/** A radix-2 FFT with tables, as a textbook gives it. */
public final class Textbook implements Serializable {
    private static final long serialVersionUID = 1;

    private final int n;
    private final int levels;
    final double[] cos;
    private final double[] sin;
    public boolean verbose;

    public Textbook(int n) {
        this.n = n;
        levels = 31 - Integer.numberOfLeadingZeros(n);
        if (n != 1 << levels) {
            throw new IllegalArgumentException("not a power of two");
        }
        cos = new double[n / 2];
        sin = new double[n / 2];
        for (int i = 0; i < n / 2; i++) {
            cos[i] = Math.cos(-2 * Math.PI * i / n);
            sin[i] = Math.sin(-2 * Math.PI * i / n);
        }
    }

    public void forward(double[] re, double[] im) {
        if (verbose) {
            System.out.println("result printed by the transform");
        }
        for (int i = 0; i < n; i++) {
            int j = Integer.reverse(i) >>> (32 - levels);
            if (j > i) {
                double t = re[i];
                re[i] = re[j];
                re[j] = t;
                t = im[i];
                im[i] = im[j];
                im[j] = t;
            }
        }

        for (int size = 2; size <= n; size *= 2) {
            int half = size / 2;
            int step = n / size;
            for (int start = 0; start < n; start += size) {
                for (int j = start, k = 0; j < start + half; j++, k += step) {
                    double tr = re[j + half] * cos[k] - im[j + half] * sin[k];
                    double ti = re[j + half] * sin[k] + im[j + half] * cos[k];
                    re[j + half] = re[j] - tr;
                    im[j + half] = im[j] - ti;
                    re[j] += tr;
                    im[j] += ti;
                }
            }
        }
    }
}
