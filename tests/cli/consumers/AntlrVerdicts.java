import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import org.antlr.v4.runtime.*;

/** Reads "GRAMMAR BASE64" lines, and prints 1 or 0 for what that generated parser says. */
public class AntlrVerdicts {
    public static void main(String[] arguments) throws Exception {
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = lines.readLine()) != null; ) {
            String[] words = line.split(" ", -1);
            String text = new String(Base64.getDecoder().decode(words[1]), StandardCharsets.UTF_8);
            Lexer lexer = (Lexer) Class.forName(words[0] + "Lexer")
                .getConstructor(CharStream.class).newInstance(CharStreams.fromString(text));
            Parser parser = (Parser) Class.forName(words[0] + "Parser")
                .getConstructor(TokenStream.class).newInstance(new CommonTokenStream(lexer));
            parser.removeErrorListeners();
            parser.getClass().getMethod("start").invoke(parser);
            System.out.println(parser.getNumberOfSyntaxErrors() == 0 ? 1 : 0);
        }
    }
}
