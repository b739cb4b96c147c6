"""Spark's own word count, for `compare`. All of its work is in the JVM, and it does not sort."""

import sys
import time

from pyspark.sql import SparkSession, functions

spark = SparkSession.builder.config("spark.sql.shuffle.partitions", 3).getOrCreate()
start = time.perf_counter()
words = functions.explode(
    functions.split(functions.replace("value", functions.lit("\t"), functions.lit(" ")), " "))
counts = spark.read.text(sys.argv[1]).select(words.alias("word")).where("word != ''") \
    .groupBy("word").count()
counts.select(functions.concat_ws("\t", "word", "count")).write.text(sys.argv[2])
print(f"Job completed successfully in {time.perf_counter() - start:.2f} s", file=sys.stderr)
spark.stop()
