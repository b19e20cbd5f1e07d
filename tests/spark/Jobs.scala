import java.nio.file.{Files, Path}
import java.util.concurrent.atomic.AtomicLong
import org.apache.spark.rdd.RDD
import org.apache.spark.scheduler.{SparkListener, SparkListenerJobEnd, SparkListenerTaskEnd}
import org.apache.spark.{SparkContext, SparkEnv, TaskContext}
import scala.jdk.CollectionConverters._
import scala.reflect.ClassTag
import scala.util.Random
import Kernels._

/** Prints a digest of each job's results, with how many of its calls were accelerated. With `time`, also its times. */
class Jobs(val context: SparkContext, isTimed: Boolean, timesOnlyFft: Boolean = false) {
  private val taskTime = new AtomicLong
  private val jobsEnded = new java.util.concurrent.Semaphore(0)
  context.addSparkListener(new SparkListener {
    override def onTaskEnd(end: SparkListenerTaskEnd): Unit =
      if (end.taskMetrics != null) taskTime.addAndGet(end.taskMetrics.executorCpuTime)
    override def onJobEnd(end: SparkListenerJobEnd): Unit = jobsEnded.release()
  })

  /** The accelerated calls so far, by executor. */
  private def accelerated(): Map[String, Long] =
    context.parallelize(1 to 8, 8).mapPartitions(_ => Iterator(SparkEnv.get.executorId -> Jobs.acceleratedHere())).collect().toMap

  def check(name: String)(job: => Any): Unit = {
    val before = accelerated()
    val result = Jobs.digest(job)
    val gains = accelerated().map { case (executor, calls) => calls - before.getOrElse(executor, 0L) }
    println(s"result $name $result ${gains.sum} ${gains.count(_ > 0)}")
  }

  /** The CPU time of a job's tasks. */
  private def time(job: () => Any): Long = {
    while (jobsEnded.tryAcquire(20, java.util.concurrent.TimeUnit.MILLISECONDS)) {}
    taskTime.set(0)
    job()
    jobsEnded.acquire()
    taskTime.get
  }

  def measure(name: String, records: Long, original: () => Any, routed: () => Any): Unit = if (isTimed && (name == "fft" || !timesOnlyFft)) {
    val times = Seq.fill(7)((time(original), time(routed)))
    println(s"time $name ${times.map(_._1).min.toDouble / records} ${times.map(_._2).min.toDouble / records}")
  }

  def stored[A: ClassTag](count: Int)(make: Random => A): RDD[A] = {
    val each = (if (isTimed) count else math.min(count, 4000)) / 2
    val records = context.parallelize(0 until 2, 2).flatMap { seed => val random = new Random(seed); Iterator.fill(each)(make(random)) }
    records.cache().count()
    records
  }

  /** `mapPartitions` runs the same iterator as `map` does without the agent. */
  def kernel[A, B: ClassTag](name: String, records: RDD[A])(function: A => B): Unit = {
    check(name)(records.map(function).mapPartitions(results => Iterator(Jobs.digest(results))).collect())
    measure(name, records.count(), () => records.mapPartitions(_.map(function)).count(), () => records.map(function).count())
  }
}

object Jobs {
  def acceleratedHere(): Long =
    try {
      val counts = Class.forName("facc.Agent").getMethod("counts").invoke(null)
      counts.asInstanceOf[java.util.Map[String, Array[Long]]].values.asScala.map(_(0)).sum
    } catch { case _: ClassNotFoundException => 0 }

  /** It depends on every bit, on the order, and on the classes. */
  def digest(value: Any): Long = value match {
    case null => 1
    case number: Double => java.lang.Double.doubleToRawLongBits(number)
    case items: Iterator[_] => items.foldLeft(7L)((sum, item) => java.lang.Long.rotateLeft(sum * 1000003, 23) + digest(item))
    case items: Array[_] => digest(items.iterator) + items.getClass.getName.hashCode
    case fields: Product => digest(fields.productIterator) + fields.getClass.getName.hashCode
    case other => other.hashCode.toLong + other.getClass.getName.hashCode
  }

  def point(random: Random, length: Int): Array[Double] = Array.fill(length)(random.nextGaussian())
  def sample(random: Random, length: Int): Sample = Sample(if (random.nextBoolean()) 1 else -1, point(random, length))
  def bases(random: Random, length: Int): String = Array.fill(length)("ACGT"(random.nextInt(4))).mkString

  def eight(jobs: Jobs): Unit = {
    import jobs._
    val random = new Random(1)

    kernel("pagerank", stored(200000)(r => (Array.fill(1 + r.nextInt(16))(r.nextLong()), r.nextDouble()))) {
      case (links, rank) => contributions(links, rank)
    }
    for ((size, count) <- Seq(16 -> 1000000, 64 -> 100000)) {
      val centres = context.broadcast(Array.fill(size)(point(random, size)))
      kernel(s"k-means-$size", stored(count)(point(_, size)))(point => closest(point, centres.value))
    }
    val known = Array.fill(200)(sample(random, 16))
    kernel("neighbours", stored(50000)(point(_, 16)))(point => neighbours(point, known))

    val weights = point(random, 100)
    val samples = stored(100000)(sample(_, 100))
    kernel("logistic", samples)(logistic(_, weights))
    kernel("svm", samples)(hinge(_, weights))
    kernel("least-squares", samples)(squares(_, weights))
    val gradients = samples.map(_.features)
    // The partitions' sums arrive in any order, so there are only two.
    check("reduce")(gradients.reduce(add))
    measure("reduce", samples.count(), () => gradients.mapPartitions(all => Iterator(all.reduceLeft(add))).count(), () => gradients.reduce(add))

    val keys = random.nextBytes(176)
    kernel("aes", stored(100000)(_.nextBytes(16)))(encrypt(_, keys))
    kernel("smith-waterman", stored(8000)(r => (bases(r, 128), bases(r, 128)))) { case (a, b) => align(a, b) }
    kernel("smith-waterman-uneven", stored(8000)(r => (bases(r, 64 + r.nextInt(128)), bases(r, 64 + r.nextInt(128))))) {
      case (a, b) => align(a, b)
    }

    val signals = stored(4000)(point(_, 1024))
    val peaks = () => (1 to 5).map(_ => signals.map(JavaJobs.peak)).reduce(_ union _).coalesce(2).collect().sorted
    check("fft")(peaks())
    measure("fft", 5 * signals.count(), peaks, peaks)
  }

  /** What the JVM has allocated for `Unsafe`, in KB. */
  def besideHeap(): Long = {
    val command = new javax.management.ObjectName("com.sun.management:type=DiagnosticCommand")
    val summary = java.lang.management.ManagementFactory.getPlatformMBeanServer
      .invoke(command, "vmNativeMemory", Array[AnyRef](Array("summary")), Array(classOf[Array[String]].getName))
    "Other \\(reserved=(\\d+)KB".r.findFirstMatchIn(summary.toString).get.group(1).toLong
  }

  def memory(jobs: Jobs): Unit = {
    val centres = Array.tabulate(32)(seed => point(new Random(seed), 32))
    val before = besideHeap()
    for (count <- Seq(200000, 2000000)) {
      jobs.context.parallelize(0 until count, 2).map(seed => Array.fill(32)(seed.toDouble)).map(closest(_, centres)).count()
      println(s"memory $count ${besideHeap() - before}")
    }
  }

  def main(arguments: Array[String]): Unit = {
    val context = new SparkContext()
    val jobs = new Jobs(context, arguments.contains("time"), arguments.contains("fft"))
    if (arguments.contains("memory")) memory(jobs)
    jobs.check("java")(JavaJobs.run(new org.apache.spark.api.java.JavaSparkContext(context)))
    eight(jobs)
    Habits.run(jobs)
    if (!context.isLocal) Habits.loseAnExecutor(jobs, Path.of("killed").toAbsolutePath.toString)
    context.stop()
  }
}

/** Jobs that could tell if records were read ahead, or shared data were copied. */
object Habits {
  import Jobs.point

  val table: Array[Array[Double]] = Array.tabulate(32, 32)((i, j) => math.sin(i * j))

  def failure(job: => Any): String =
    try { job; "none" } catch { case thrown: Exception => println(s"failure ${thrown.getCause}"); thrown.getCause.toString }

  def run(jobs: Jobs): Unit = {
    import jobs._
    val centres = Array.fill(32)(0).indices.map(seed => point(new Random(seed), 32)).toArray
    def numbers = context.parallelize(0 until 3000, 1)
    def made = numbers.map(seed => point(new Random(seed), 32))
    def assign(points: RDD[Array[Double]]) = points.map(point => (closest(point, centres), point))

    check("computed")(assign(made).collect())
    check("map-values")(made.zipWithIndex().map(_.swap).mapValues(closest(_, centres)).collect())
    check("filter")(made.filter(closest(_, centres) % 2 == 0).collect())
    check("shuffle")(assign(made).reduceByKey(add).collect().sortBy(_._1))
    check("idioms")(made.map { point =>
      val nearest = centres.indices.minBy(c => (0 until point.length).map(i => math.abs(point(i) - centres(c)(i))).sum)
      (nearest, centres.map(dot(_, point)).max, if (nearest > 9) "far" else "near")
    }.collect())

    for (count <- Seq(1, 40)) check(s"kept-take-$count") {
      val read = context.longAccumulator
      (assign(made.map { point => read.add(1); point }).take(count), read.value)
    }
    check("kept-early-end") {
      val read = context.longAccumulator
      (assign(made.map { point => read.add(1); point }).mapPartitions(_.take(40)).collect(), read.value)
    }

    // The second starts to reuse its array in the middle of a batch.
    for ((name, first) <- Seq("kept-reused" -> 0, "reused-late" -> 1000)) check(name) {
      val reusing = numbers.mapPartitions { seeds =>
        val one = new Array[Double](32)
        seeds.map { seed => val next = point(new Random(seed), 32); if (seed < first) next else { next.copyToArray(one); one } }
      }
      assign(reusing).map(Jobs.digest).collect()
    }

    check("bad-record")(failure(assign(numbers.map(seed => new Array[Double](if (seed < 1500) 32 else seed))).count()))
    check("bad-source")(failure(assign(numbers.map { seed =>
      require(seed != 1510, "in the source"); new Array[Double](32)
    }).zip(numbers).count()) + failure(assign(numbers.map { seed =>
      require(seed != 1510, "in the source"); new Array[Double](if (seed == 1505) 33 else 32)
    }).count()))

    check("changed-before")(assign(numbers.map { seed =>
      if (seed == 1000) centres.foreach(java.util.Arrays.fill(_, 9, 20, seed)); point(new Random(seed), 32)
    }).keys.collect())
    check("changed-after")(made.zipWithIndex().map(_.swap).mapValues(closest(_, centres)).map { case (index, centre) =>
      if (index == 1000) centres(centre)(0) = 1e9; centre
    }.collect())
    check("changed-static")(made.zipWithIndex().map(_.swap).mapValues(closest(_, table)).map { case (index, centre) =>
      if (index == 1000) table(centre)(0) = 1e9; centre
    }.collect())

    check("retried")(assign(numbers.map { seed =>
      require(seed != 700 || TaskContext.get().attemptNumber() > 0); point(new Random(seed), 32)
    }).collect())
  }

  def loseAnExecutor(jobs: Jobs, marker: String): Unit = {
    val centres = Array.tabulate(32)(seed => point(new Random(seed), 32))
    jobs.check("killed")(jobs.context.parallelize(0 until 12000, 4).map { seed =>
      if (seed == 7000 && !Files.exists(Path.of(marker))) {
        Files.createFile(Path.of(marker))
        Runtime.getRuntime.halt(9)
      }
      point(new Random(seed), 32)
    }.map(closest(_, centres)).collect())
  }
}
