import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;

/** Twins of the examples secondary_sort and join, which group on a part of their keys. */
public class Grouped {
  public static class Key implements WritableComparable<Key> {
    final Text group = new Text();
    double rank;
    final Text row = new Text();

    public Key() {}

    Key(String group, double rank, String row) {
      this.group.set(group);
      this.rank = rank;
      this.row.set(row);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      group.write(out);
      out.writeDouble(rank);
      row.write(out);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      group.readFields(in);
      rank = in.readDouble();
      row.readFields(in);
    }

    @Override
    public int compareTo(Key other) {
      int order = group.compareTo(other.group);
      if (order == 0) order = Double.compare(rank, other.rank);
      return order != 0 ? order : row.compareTo(other.row);
    }

    @Override
    public int hashCode() {
      return group.hashCode();
    }
  }

  public static class SameGroup extends WritableComparator {
    public SameGroup() {
      super(Key.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable a, WritableComparable b) {
      return ((Key) a).group.compareTo(((Key) b).group);
    }
  }

  public static class ParseReading extends Mapper<Object, Text, Key, DoubleWritable> {
    @Override
    protected void map(Object offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] fields = line.toString().split(";");
      double reading = Double.parseDouble(fields[1]);
      context.write(new Key(fields[0], -reading, ""), new DoubleWritable(reading));
    }
  }

  public static class FirstThree extends Reducer<Key, DoubleWritable, Text, DoubleWritable> {
    @Override
    protected void reduce(Key key, Iterable<DoubleWritable> readings, Context context)
        throws IOException, InterruptedException {
      int written = 0;
      for (DoubleWritable reading : readings) {
        if (written++ < 3) context.write(key.group, reading);
      }
    }
  }

  /** Each row starts with the name of its table. */
  public static class TagRows extends Mapper<Text, Text, Key, Text> {
    @Override
    protected void map(Text key, Text row, Context context)
        throws IOException, InterruptedException {
      String text = row.toString();
      context.write(new Key(key.toString(), text.startsWith("left") ? 0 : 1, text), row);
    }
  }

  public static class PairRows extends Reducer<Key, Text, Text, Text> {
    @Override
    protected void reduce(Key key, Iterable<Text> rows, Context context)
        throws IOException, InterruptedException {
      List<String> leftRows = new ArrayList<>();
      for (Text row : rows) {
        if (key.rank == 0) {
          leftRows.add(row.toString());
        } else {
          for (String left : leftRows) context.write(key.group, new Text(left + "\t" + row));
        }
      }
    }
  }

  static void group(Job job, Class<?> value) {
    job.setMapOutputKeyClass(Key.class);
    job.setMapOutputValueClass(value);
    job.setGroupingComparatorClass(SameGroup.class);
  }

  static void secondarySort(Job job) {
    job.setMapperClass(ParseReading.class);
    job.setReducerClass(FirstThree.class);
    group(job, DoubleWritable.class);
  }

  static void join(Job job) {
    job.setInputFormatClass(KeyValueTextInputFormat.class);
    job.setMapperClass(TagRows.class);
    job.setReducerClass(PairRows.class);
    group(job, Text.class);
  }
}
