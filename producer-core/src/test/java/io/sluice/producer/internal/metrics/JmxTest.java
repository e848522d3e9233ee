package io.sluice.producer.internal.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.Reason;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class JmxTest {
    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();

    @Test
    void beansAppearByThemselvesAndLeaveNothingAfterClose() throws Exception {
        ObjectName topic = new ObjectName("sluice.producer:type=producer-topic-metrics,client-id=unasked,topic=orders");
        try (ProducerMetrics metrics = new ProducerMetrics("unasked", () -> 0)) {
            metrics.publishToJmx();
            metrics.topic("orders").batchAcknowledged(4, 1000, 0);
            while (!server.isRegistered(topic)) Thread.sleep(10);

            assertThat(server.getAttribute(topic, "record-ack-total")).isEqualTo(4.0);
            assertThat(server.getMBeanInfo(topic).getAttributes())
                    .extracting(MBeanAttributeInfo::getName)
                    .contains("byte-rate", "delivery-latency-p99");
            metrics.topic("late"); // leaves the thread waiting to publish
        }
        assertThat(beansOf("unasked")).isEmpty();
        assertThat(Thread.getAllStackTraces().keySet())
                .extracting(Thread::getName)
                .doesNotContain("sluice-metrics | unasked");
    }

    @Test
    void aTopicThatLeavesAndReturnsIsShownAfresh() throws Exception {
        ObjectName topic = new ObjectName("sluice.producer:type=producer-topic-metrics,client-id=idle,topic=orders");
        try (ProducerMetrics metrics = new ProducerMetrics("idle", () -> 0)) {
            Publisher publisher = metrics.publishTo(new JmxSubscriber("sluice.producer"));
            metrics.topic("orders").batchAcknowledged(4, 1000, 0);
            publisher.publishNow();

            metrics.removeTopic("orders");
            metrics.topic("orders").batchAcknowledged(1, 1000, 0);
            publisher.publishNow();
            assertThat(server.getAttribute(topic, "record-ack-total")).isEqualTo(1.0);

            metrics.removeTopic("orders");
            publisher.publishNow();
            assertThat(server.isRegistered(topic)).isFalse();
        }
    }

    @Test
    void nothingKeepsATopicThatHasLeftThoughNobodyLooksAgain() throws Exception {
        try (ProducerMetrics metrics = new ProducerMetrics("forgetful", () -> 0)) {
            Publisher publisher = metrics.publishTo(new JmxSubscriber("sluice.producer"));
            metrics.topic("orders").failed(Reason.TIMED_OUT, 1, 0);
            publisher.publishNow();
            assertThat(metrics.view()).isNotEmpty();
            List<WeakReference<MetricGroup>> groups = metrics.groups().stream()
                    .filter(group -> group.tags().containsKey("topic"))
                    .map(WeakReference::new)
                    .toList();

            metrics.removeTopic("orders");
            publisher.publishNow();
            System.gc();

            assertThat(groups).hasSize(2).allMatch(group -> group.refersTo(null));
        }
    }

    @Test
    void aClientIdStaysTextInAnObjectName() throws Exception {
        String awkward = "a,type=b:*\"\n";
        try (ProducerMetrics metrics = new ProducerMetrics(awkward, () -> 0)) {
            metrics.publishTo(new JmxSubscriber("sluice.producer")).publishNow();

            assertThat(beansOf(ObjectName.quote(awkward)))
                    .extracting(name -> name.getKeyProperty("type"))
                    .contains("producer-metrics");
        }
    }

    @Test
    void aSecondProducerWithTheSameIdLeavesTheFirstsBeansAlone() throws Exception {
        try (ProducerMetrics first = new ProducerMetrics("twin", () -> 0)) {
            first.publishTo(new JmxSubscriber("sluice.producer")).publishNow();
            Set<ObjectName> beans = beansOf("twin");
            try (ProducerMetrics second = new ProducerMetrics("twin", () -> 0)) {
                second.publishTo(new JmxSubscriber("sluice.producer")).publishNow();
            }
            assertThat(beansOf("twin")).isNotEmpty().isEqualTo(beans);
        }
    }

    @Test
    void aSubscriberThatThrowsStillHearsOfLaterGroups() {
        List<String> heard = new CopyOnWriteArrayList<>();
        try (ProducerMetrics metrics = new ProducerMetrics("clumsy", () -> 0)) {
            metrics.topic("orders");
            metrics.publishTo(new Subscriber() {
                        @Override
                        public void added(MetricGroup group) {
                            heard.add(group.name());
                            if (heard.size() == 1) throw new IllegalStateException("out of order");
                        }

                        @Override
                        public void removed(MetricGroup group) {
                            heard.remove(group.name());
                        }
                    })
                    .publishNow();
            assertThat(heard).contains("producer-metrics", "producer-topic-metrics");
        }
    }

    private Set<ObjectName> beansOf(String clientId) throws Exception {
        return server.queryNames(new ObjectName("sluice.producer:client-id=" + clientId + ",*"), null);
    }
}
