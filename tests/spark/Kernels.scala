/** S2FA's eight kernels, as a user of Spark would write them. */
object Kernels {
  case class Sample(label: Double, features: Array[Double])

  /** PageRank: what a page gives to each page that it links to. */
  def contributions(links: Array[Long], rank: Double): Array[(Long, Double)] =
    links.map(target => (target, rank / links.length))

  def distance(a: Array[Double], b: Array[Double]): Double = {
    var sum = 0.0
    var i = 0
    while (i < a.length) {
      val d = a(i) - b(i)
      sum += d * d
      i += 1
    }
    sum
  }

  /** k-means. */
  def closest(point: Array[Double], centres: Array[Array[Double]]): Int = {
    var best = 0
    var least = Double.PositiveInfinity
    var c = 0
    while (c < centres.length) {
      val d = distance(point, centres(c))
      if (d < least) { least = d; best = c }
      c += 1
    }
    best
  }

  /** k nearest neighbours: the mean label of the three nearest. */
  def neighbours(point: Array[Double], known: Array[Sample]): Double = {
    val distances = Array.fill(3)(Double.MaxValue)
    val labels = new Array[Double](3)
    for (sample <- known) {
      val d = distance(point, sample.features)
      var at = 2
      if (d < distances(at)) {
        while (at > 0 && d < distances(at - 1)) {
          distances(at) = distances(at - 1)
          labels(at) = labels(at - 1)
          at -= 1
        }
        distances(at) = d
        labels(at) = sample.label
      }
    }
    labels.sum / 3
  }

  def dot(a: Array[Double], b: Array[Double]): Double = {
    var sum = 0.0
    for (i <- a.indices) sum += a(i) * b(i)
    sum
  }

  /** The gradient of logistic regression. */
  def logistic(sample: Sample, weights: Array[Double]): Array[Double] = {
    val scale = (1 / (1 + math.exp(-sample.label * dot(weights, sample.features))) - 1) * sample.label
    sample.features.map(_ * scale)
  }

  /** The gradient of a support vector machine. */
  def hinge(sample: Sample, weights: Array[Double]): Array[Double] =
    if (sample.label * dot(weights, sample.features) < 1) sample.features.map(-sample.label * _)
    else new Array[Double](weights.length)

  /** The gradient of least squares. */
  def squares(sample: Sample, weights: Array[Double]): Array[Double] = {
    val error = sample.features.zip(weights).map { case (x, w) => x * w }.sum - sample.label
    Array.tabulate(weights.length)(i => 2 * error * sample.features(i))
  }

  def add(a: Array[Double], b: Array[Double]): Array[Double] = a.zip(b).map { case (x, y) => x + y }

  private def twice(x: Int): Int = (x << 1 ^ (x >> 7) * 0x1b) & 0xff

  private val box: Array[Int] = {
    val powers = Iterator.iterate(1)(x => x ^ twice(x)).take(255).toArray
    Array.tabulate(256) { x =>
      val inverse = if (x == 0) 0 else powers((255 - powers.indexOf(x)) % 255)
      val spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4
      (spread ^ spread >> 8 ^ 0x63) & 0xff
    }
  }

  /** AES-128 of one block, with the 176 bytes of the expanded key. */
  def encrypt(block: Array[Byte], keys: Array[Byte]): Array[Byte] = {
    val state = new Array[Int](16)
    val moved = new Array[Int](16)
    for (i <- 0 until 16) state(i) = (block(i) ^ keys(i)) & 0xff
    for (round <- 1 to 10) {
      for (i <- 0 until 16) moved(i) = box(state((i + 4 * (i % 4)) % 16))
      for (column <- 0 until 16 by 4) {
        val all = moved(column) ^ moved(column + 1) ^ moved(column + 2) ^ moved(column + 3)
        for (row <- 0 until 4) {
          val own = moved(column + row)
          val mixed = if (round == 10) own else own ^ all ^ twice(own ^ moved(column + (row + 1) % 4))
          state(column + row) = mixed ^ keys(16 * round + column + row) & 0xff
        }
      }
    }
    state.map(_.toByte)
  }

  /** The score of Smith-Waterman. */
  def align(a: String, b: String): Int = {
    var above = new Array[Int](b.length + 1)
    var row = new Array[Int](b.length + 1)
    var best = 0
    var i = 1
    while (i <= a.length) {
      var j = 1
      while (j <= b.length) {
        val diagonal = above(j - 1) + (if (a.charAt(i - 1) == b.charAt(j - 1)) 2 else -1)
        val score = math.max(0, math.max(diagonal, math.max(above(j) - 1, row(j - 1) - 1)))
        row(j) = score
        best = math.max(best, score)
        j += 1
      }
      val done = above
      above = row
      row = done
      i += 1
    }
    best
  }
}
