import java.io.FileReader;
import java.util.Arrays;
import java.util.Random;
import weka.classifiers.Classifier;
import weka.classifiers.Evaluation;
import weka.core.Instances;

/** Prints the median seconds of a 10-fold run in a warm JVM. Arguments: ARFF, class, runs. */
public class WekaTimer {
    public static void main(String[] arguments) throws Exception {
        Instances data = new Instances(new FileReader(arguments[0]));
        data.setClassIndex(data.numAttributes() - 1);
        int runs = Integer.parseInt(arguments[2]);
        double[] seconds = new double[runs];
        // The first half of the runs warms up.
        for (int run = -runs; run < runs; run++) {
            Classifier classifier = Classifier.forName(arguments[1], null);
            long start = System.nanoTime();
            new Evaluation(data).crossValidateModel(classifier, data, 10, new Random(run));
            if (run >= 0) seconds[run] = (System.nanoTime() - start) / 1e9;
        }
        Arrays.sort(seconds);
        System.out.println(seconds[runs / 2]);
    }
}
