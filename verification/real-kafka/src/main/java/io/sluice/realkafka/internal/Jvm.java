package io.sluice.realkafka.internal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Command lines for child JVMs. */
public final class Jvm {
    /** For JVMs that live seconds: the optimising compiler and the verifier would cost more than they earn. */
    public static final List<String> QUICK_START = List.of(
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Xms192m",
            "-Xmx512m",
            "-XX:MetaspaceSize=128m",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote");

    /** The heap that Kafka's own start script gives a broker. */
    public static final List<String> FULL_SPEED = List.of("-Xms1g", "-Xmx1g");

    /**
     * For a broker that shares its cores with the clients being measured. It leaves them more: G1 would treat each
     * large request as a humongous object and mark the heap without pause.
     */
    public static final List<String> LEAN_BROKER = List.of("-XX:+UseParallelGC", "-Xmn512m", "-XX:+AlwaysPreTouch");

    private Jvm() {}

    public static Path currentHome() {
        return Path.of(System.getProperty("java.home"));
    }

    public static List<String> command(
            Path javaHome, List<String> options, String classPath, String mainClass, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(javaHome.resolve("bin/java").toString());
        command.addAll(options);
        command.addAll(List.of("-cp", classPath, mainClass));
        command.addAll(arguments);
        return command;
    }
}
