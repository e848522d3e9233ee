package io.sluice.broker.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.MiniBroker;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(MiniBrokerExtension.class)
class MiniBrokerExtensionTest {
    private static final Set<MiniBroker> HANDED_OUT = new HashSet<>();

    @AfterAll
    static void allAreClosed() {
        assertThat(HANDED_OUT)
                .isNotEmpty()
                .allSatisfy(broker -> assertThatThrownBy(broker::topics).hasMessageContaining("closed"));
    }

    @Nested
    class ClusterPerTest {
        @BeforeEach
        void prepare(MiniBroker broker) {
            broker.createTopic("prepared", 1);
        }

        @RepeatedTest(2)
        void isFreshAndSharedWithTheSetUp(MiniBroker broker) {
            assertThat(HANDED_OUT.add(broker)).isTrue();
            assertThat(broker.topics()).containsExactly("prepared");
        }
    }

    @Nested
    class ClusterPerClass {
        private static MiniBroker shared;

        @BeforeAll
        static void prepare(MiniBroker broker) {
            shared = broker;
            HANDED_OUT.add(broker);
        }

        @RepeatedTest(2)
        void isTheOneThatTheClassAskedFor(MiniBroker broker) {
            assertThat(broker).isSameAs(shared);
            assertThat(broker.topics()).isEmpty();
        }
    }

    @Nested
    class ClusterFromTheConstructor {
        private static final Set<MiniBroker> SEEN = new HashSet<>();

        ClusterFromTheConstructor(MiniBroker broker) {
            SEEN.add(broker);
        }

        @RepeatedTest(2)
        void servesTheWholeClass(MiniBroker broker) {
            assertThat(SEEN).containsExactly(broker);
        }
    }
}
