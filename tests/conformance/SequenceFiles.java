import java.io.IOException;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Reader;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.util.ReflectionUtils;

/** Writes SequenceFiles with Hadoop, and prints them as sorted text. */
public class SequenceFiles {
  /** Each n gives a different key, so that sorting leaves no order open. */
  static Writable sample(String type, int n) {
    String text = "é日".repeat(Math.abs(n) % 97 == 0 ? 70 : Math.abs(n) % 5) + n;
    return switch (type) {
      case "Text" -> new Text(text);
      case "BytesWritable" -> new BytesWritable(new Text("\0\n" + text).copyBytes());
      case "ByteWritable" -> new ByteWritable((byte) n);
      case "ShortWritable" -> new ShortWritable((short) n);
      case "IntWritable" -> new IntWritable(n * 104_729);
      case "LongWritable" -> new LongWritable(n * 0x9e3779b97f4a7c15L);
      case "VIntWritable" -> new VIntWritable(n * Math.abs(n));
      case "VLongWritable" -> new VLongWritable(n * 0x9e3779b97f4a7c15L >> (n & 63));
      case "FloatWritable" -> new FloatWritable(n / 4f);
      case "DoubleWritable" -> new DoubleWritable(n / 10.0);
      case "BooleanWritable" -> new BooleanWritable(n % 3 == 0);
      case "NullWritable" -> NullWritable.get();
      default -> throw new IllegalArgumentException(type);
    };
  }

  static void write(Configuration base, String key, String value, String unit, String codecName,
      String file) throws Exception {
    Configuration configuration = new Configuration(base);
    configuration.setInt("io.seqfile.compress.blocksize", 100_000);
    CompressionCodec codec = (CompressionCodec) ReflectionUtils.newInstance(
        Class.forName("org.apache.hadoop.io.compress." + codecName), configuration);
    SequenceFile.Metadata metadata = new SequenceFile.Metadata();
    metadata.set(new Text("purpose"), new Text("conformance"));
    int limit = unit.equals("record") ? 100 : 10_000;
    try (Writer writer = SequenceFile.createWriter(configuration, Writer.file(new Path(file)),
        Writer.keyClass(sample(key, 0).getClass()), Writer.valueClass(sample(value, 0).getClass()),
        Writer.compression(CompressionType.valueOf(unit.toUpperCase(Locale.ROOT)), codec),
        Writer.metadata(metadata))) {
      for (int n = -limit; n < limit; n++) {
        writer.append(sample(key, n), sample(value, n));
        if (n == 0) writer.sync();
      }
    }
  }

  static void print(Job job, Path input) throws IOException {
    Configuration configuration = job.getConfiguration();
    boolean isDirectory = input.getFileSystem(configuration).getFileStatus(input).isDirectory();
    Path first = isDirectory ? new Path(input, "part-r-00000") : input;
    try (Reader reader = new Reader(configuration, Reader.file(first))) {
      job.setOutputKeyClass(reader.getKeyClass());
      job.setOutputValueClass(reader.getValueClass());
    }
    job.setInputFormatClass(SequenceFileInputFormat.class);
    FileInputFormat.setMaxInputSplitSize(job, 100_000); // So that Hadoop seeks to sync markers.
  }
}
