package io.sluice.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.MiniBroker;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Release;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The findings of {@code check} that mini-brokers alone cannot bring about. */
class RealCheckTest {
    private static Program check(String address, String... more) throws IOException, InterruptedException {
        ProcessBuilder command = Program.sluice("check", "-b", address);
        command.command().addAll(List.of(more));
        return Program.run(command, "");
    }

    @Test
    void aTopicsSettingsAreReadAndAMissingOneIsNotCreated() throws Exception {
        RealKafka kafka = RealKafka.shared();
        String topic = kafka.topics().fresh("check", 2, Map.of("max.message.bytes", "5000", "compression.type", "lz4"));

        assertThat(check(kafka.bootstrapServers(), "-t", topic).expect(0).out())
                .contains("has 2 partitions", "max.message.bytes=5000", "recompresses", "one copy");
        assertThat(check(kafka.bootstrapServers(), "-t", "check-typo").expect(1).out())
                .contains("check-typo does not exist");
        assertThat(kafka.admin().listTopics().names().get()).doesNotContain("check-typo");
    }

    @Test
    void bootstrapAddressesOfTwoClusters() throws Exception {
        try (MiniBroker other = MiniBroker.start()) {
            String both = RealKafka.shared().bootstrapServers() + "," + other.bootstrapServers();

            assertThat(check(both).expect(1).out()).containsPattern("FAIL +bootstrap .* different clusters");
        }
    }

    @Test
    void anAdvertisedAddressWhereAnotherClusterAnswers() throws Exception {
        String[] kafka = RealKafka.shared().bootstrapServers().split(":", 2);
        try (MiniBroker broker = MiniBroker.builder().nodes(2).start()) {
            int vacated = broker.node(1).port();
            broker.node(0).freezeMetadata();
            broker.node(1).moveToNewPort();
            try (var squatter = new ServerSocket(vacated, 1, InetAddress.getByName(kafka[0]));
                    var toKafka = new Socket(kafka[0], Integer.parseInt(kafka[1]))) {
                new Thread(() -> relay(squatter, toKafka)).start();

                assertThat(check(broker.node(0).address()).expect(1).out())
                        .containsPattern("FAIL +advertised broker 1 .* another cluster answers");
            }
        }
    }

    private static void relay(ServerSocket entrance, Socket target) {
        try (Socket client = entrance.accept()) {
            new Thread(() -> copy(target, client)).start();
            copy(client, target);
        } catch (IOException ignored) {
            // The test has ended.
        }
    }

    private static void copy(Socket from, Socket to) {
        try {
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException ignored) {
            // One side has hung up.
        }
    }

    @Test
    void aTopicThatMayBeSeenButNotWritten() throws Exception {
        try (RealKafka kafka = RealKafka.builder()
                .property("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
                .property("allow.everyone.if.no.acl.found", "true")
                .start()) {
            String topic = kafka.topics().fresh("read-only", 1);
            AclBinding onlyReading = new AclBinding(
                    new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
                    new AccessControlEntry("User:ANONYMOUS", "*", AclOperation.READ, AclPermissionType.ALLOW));
            Await.result(kafka.admin().createAcls(List.of(onlyReading)).all());
            Await.until(
                    "the broker knows the ACL",
                    () -> !kafka.admin()
                            .describeAcls(onlyReading.toFilter())
                            .values()
                            .get()
                            .isEmpty());

            assertThat(check(kafka.bootstrapServers(), "-t", topic).expect(1).out())
                    .containsPattern("FAIL +topic .* but not write to it");
        }
    }

    @Test
    @EnabledIfSystemProperty(named = "sluice.old.brokers", matches = "true")
    void anOldMessageFormat() throws Exception {
        try (RealKafka kafka = RealKafka.builder().release(Release.V2_8).start()) {
            String topic = kafka.topics().fresh("old-format", 1, Map.of("message.format.version", "0.10.2"));
            String address = kafka.bootstrapServers();

            assertThat(check(address, "-t", topic).expect(1).out())
                    .containsPattern("FAIL +format .* refuses idempotent producers");
            assertThat(check(address, "-t", topic, "-X", "enable.idempotence=false")
                            .expect(0)
                            .out())
                    .containsPattern("WARN +format .* converts every batch");
        }
    }
}
