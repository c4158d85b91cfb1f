import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Scanner;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;

/** Reads one text a line, in hexadecimal, and prints whether the exported parser accepts it. */
public class Verdicts {
    public static void main(String[] arguments) {
        for (var lines = new Scanner(System.in); lines.hasNextLine(); ) {
            var text = new String(HexFormat.of().parseHex(lines.nextLine()), StandardCharsets.UTF_8);
            var parser = new LearnedParser(new CommonTokenStream(new LearnedLexer(CharStreams.fromString(text))));
            parser.removeErrorListeners();
            parser.start();
            System.out.println(parser.getNumberOfSyntaxErrors() == 0);
        }
    }
}
