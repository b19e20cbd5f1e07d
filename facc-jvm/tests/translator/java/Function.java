package org.apache.spark.api.java.function;

/** Stands in for Spark's own. */
public interface Function<T, R> extends java.io.Serializable {
    R call(T record) throws Exception;
}
