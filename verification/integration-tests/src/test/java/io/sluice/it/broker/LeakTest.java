package io.sluice.it.broker;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import io.sluice.broker.MiniBroker;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Runs in a JVM of its own, where no other test opens threads or files. */
class LeakTest {
    @Test
    void thousandClustersLeaveNoThreadOrSocket() throws Exception {
        // With container support on, the JVM opens files of its own at odd moments.
        List<String> counts = Command.run(
                Command.java(
                        LeakTest.class, "-Xmx256m", "-XX:+IgnoreUnrecognizedVMOptions", "-XX:-UseContainerSupport"),
                "");

        assertThat(counts).hasSize(2);
        assertThat(counts.get(1)).isEqualTo(counts.get(0));
    }

    public static void main(String[] arguments) throws IOException {
        useOneCluster();
        census(); // the first count, like the first cluster, opens jars
        System.out.println(census());
        for (int i = 0; i < 1000; i++) useOneCluster();
        System.out.println(census());
    }

    /** Closes a cluster that has a client connected and a node stopped. */
    private static void useOneCluster() throws IOException {
        MiniBroker broker = MiniBroker.builder().nodes(3).start();
        try (RawClient client = new RawClient(broker.node(0).address())) {
            broker.createTopic("orders", 3);
            assertThat(client.produce("orders", Batch.of(1)).errorCode()).isEqualTo(NONE);
            broker.node(1).stop();
            broker.close();
            assertThat(client.isCutOff()).isTrue();
        }
    }

    private static String census() {
        long descriptors = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getOpenFileDescriptorCount()
                : 0;
        return ManagementFactory.getThreadMXBean().getThreadCount() + " threads, " + descriptors + " descriptors";
    }
}
