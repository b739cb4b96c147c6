import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Word count in Hadoop's local mode, on every core. Arguments: INPUT OUTPUT TEMP_DIR */
public class HadoopWordCount {
  public static void main(String[] arguments) throws Exception {
    Job job = Job.getInstance();
    var settings = job.getConfiguration();
    settings.setInt("mapreduce.local.map.tasks.maximum", Runtime.getRuntime().availableProcessors());
    settings.setInt("mapreduce.client.completion.pollinterval", 50);
    settings.set("hadoop.tmp.dir", arguments[2]);

    job.setMapperClass(TokenCounterMapper.class);
    job.setCombinerClass(IntSumReducer.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(job, new Path(arguments[0]));
    FileInputFormat.setInputDirRecursive(job, true);
    FileOutputFormat.setOutputPath(job, new Path(arguments[1]));
    System.exit(job.waitForCompletion(false) ? 0 : 1);
  }
}
