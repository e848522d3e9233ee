package io.sluice.realkafka.internal;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Arrays;

/**
 * The main class of a server's JVM. It ends the server when the parent's end of standard input closes, which the
 * operating system does even for a parent that was killed. It runs on a broker's class path, so it uses the JDK alone.
 */
public final class ServerMain {
    private ServerMain() {}

    /** Takes the server's folder, its main class, that class's argument, then any arguments for formatting storage. */
    public static void main(String[] args) throws ReflectiveOperationException {
        Thread tether = new Thread(() -> haltWithParent(new File(args[0])), "tether");
        tether.setDaemon(true);
        tether.start();
        if (args.length > 3) {
            format(Arrays.copyOfRange(args, 3, args.length));
        }
        Class.forName(args[1]).getMethod("main", String[].class).invoke(null, (Object) new String[] {args[2]});
    }

    /** Formatting in the broker's own JVM saves loading most of Kafka twice. */
    private static void format(String[] arguments) throws ReflectiveOperationException {
        Object status = Class.forName("kafka.tools.StorageTool")
                .getMethod("execute", String[].class, PrintStream.class)
                .invoke(null, arguments, System.out);
        if (!status.equals(0)) {
            throw new IllegalStateException("Formatting storage ended with status " + status);
        }
    }

    private static void haltWithParent(File folder) {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.err.println("Lost the parent: " + e);
        }
        delete(folder);
        Runtime.getRuntime().halt(0);
    }

    static void delete(File file) {
        File[] children = file.listFiles();
        if (children != null) {
            Arrays.stream(children).forEach(ServerMain::delete);
        }
        file.delete();
    }
}
