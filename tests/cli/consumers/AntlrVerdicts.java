import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import org.antlr.v4.runtime.*;

/** Reads "GRAMMAR BASE64" lines, and prints 1 or 0 for what that generated parser says.
 * The last line is the processor time that the parsers took, in seconds. */
public class AntlrVerdicts {
    public static void main(String[] arguments) throws Exception {
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long spent = 0;
        for (String line; (line = lines.readLine()) != null; ) {
            String[] words = line.split(" ", -1);
            String text = new String(Base64.getDecoder().decode(words[1]), StandardCharsets.UTF_8);
            Lexer lexer = (Lexer) Class.forName(words[0] + "Lexer")
                .getConstructor(CharStream.class).newInstance(CharStreams.fromString(text));
            Parser parser = (Parser) Class.forName(words[0] + "Parser")
                .getConstructor(TokenStream.class).newInstance(new CommonTokenStream(lexer));
            parser.removeErrorListeners();
            long before = clock.getCurrentThreadCpuTime();
            parser.getClass().getMethod("start").invoke(parser);
            spent += clock.getCurrentThreadCpuTime() - before;
            System.out.println(parser.getNumberOfSyntaxErrors() == 0 ? 1 : 0);
        }
        System.out.println(spent / 1e9);
    }
}
