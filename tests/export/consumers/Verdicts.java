import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Scanner;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;

/** Reads one text a line, in hexadecimal, and prints whether the exported parser accepts it, and its nanoseconds. */
public class Verdicts {
    public static void main(String[] arguments) {
        for (var lines = new Scanner(System.in); lines.hasNextLine(); ) {
            var text = new String(HexFormat.of().parseHex(lines.nextLine()), StandardCharsets.UTF_8);
            long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            var parser = new LearnedParser(new CommonTokenStream(new LearnedLexer(CharStreams.fromString(text))));
            parser.removeErrorListeners();
            parser.start();
            long time = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start;
            System.out.println((parser.getNumberOfSyntaxErrors() == 0) + " " + time);
        }
    }
}
