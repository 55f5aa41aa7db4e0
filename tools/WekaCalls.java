import java.io.FileReader;
import weka.classifiers.Classifier;
import weka.core.Instances;

/** Usage: WekaCalls LEARNER TRAIN TEST. Prints two calls for each test row, one row a line. */
public class WekaCalls {
    public static void main(String[] arguments) throws Exception {
        Instances train = read(arguments[1]), test = read(arguments[2]);
        Classifier fitted = Classifier.forName("weka.classifiers." + arguments[0], null);
        fitted.buildClassifier(train);
        // IBk learns its ranges from every row that it is asked about, and a copy forgets them.
        Classifier inTurn = Classifier.makeCopy(fitted);
        for (int row = 0; row < test.numInstances(); row++) {
            double alone = Classifier.makeCopy(fitted).classifyInstance(test.instance(row));
            System.out.println((int) alone + " " + (int) inTurn.classifyInstance(test.instance(row)));
        }
    }

    private static Instances read(String path) throws Exception {
        Instances rows = new Instances(new FileReader(path));
        rows.setClassIndex(rows.numAttributes() - 1);
        return rows;
    }
}
