package io.sluice.producer.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.network.Offload;
import io.sluice.producer.internal.network.Resolver;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CanonicalNameTest {
    private static final Resolver DNS = new Resolver() {
        @Override
        public List<InetAddress> resolve(String host) {
            return List.of(InetAddress.getLoopbackAddress());
        }

        @Override
        public String canonicalName(InetAddress address) {
            return "real.test";
        }
    };

    @ParameterizedTest
    @CsvSource({
        "resolve_canonical_bootstrap_servers_only, -1, real.test",
        "resolve_canonical_bootstrap_servers_only,  1, alias.test",
        "use_all_dns_ips,                          -1, alias.test"
    })
    void onlyABootstrapNameIsReplacedAndOnlyWhenAsked(String lookup, int nodeId, String checkedName) {
        Settings settings = Settings.parse(Map.of(
                "bootstrap.servers", "alias.test:9092", "security.protocol", "SSL", "client.dns.lookup", lookup));
        Rig rig = new Rig();
        List<String> dialled = new ArrayList<>();
        Connector connector = new Connector(
                settings,
                (address, tls, listener) -> {
                    dialled.add(tls.getPeerHost());
                    return rig.new Peer(address, listener);
                },
                DNS,
                new Offload(Runnable::run, news -> news.accept(0)),
                new Random(1));

        connector.newConnection(nodeId, "alias.test", 9092, rig).connect(0);

        assertThat(dialled).containsExactly(checkedName);
    }
}
