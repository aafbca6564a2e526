// An oracle server: the parser of javac.
import com.sun.source.util.JavacTask;
import java.io.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import javax.tools.*;

class Java {
    static String unquote(String line) {
        var text = new StringBuilder();
        for (int at = 1; at < line.length() - 1; at++) {
            char letter = line.charAt(at);
            if (letter != '\\') {
                text.append(letter);
            } else if ((letter = line.charAt(++at)) == 'u') {
                text.append((char) Integer.parseInt(line, at + 1, at + 5, 16));
                at += 4;
            } else {
                text.append("\n\r\t\b\f\"\\/".charAt("nrtbf\"\\/".indexOf(letter)));
            }
        }
        return text.toString();
    }

    public static void main(String[] arguments) throws IOException {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var files = compiler.getStandardFileManager(null, null, null);
        var queries = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = queries.readLine()) != null; ) {
            String text = unquote(line);
            var source = new SimpleJavaFileObject(URI.create("Q.java"), JavaFileObject.Kind.SOURCE) {
                @Override
                public CharSequence getCharContent(boolean lenient) {
                    return text;
                }
            };
            var faults = new DiagnosticCollector<JavaFileObject>();
            var options = List.of("-proc:none", "-nowarn");
            ((JavacTask) compiler.getTask(null, files, faults, options, null, List.of(source))).parse();
            var found = faults.getDiagnostics().stream();
            System.out.println(found.anyMatch(f -> f.getKind() == Diagnostic.Kind.ERROR) ? 0 : 1);
        }
    }
}
