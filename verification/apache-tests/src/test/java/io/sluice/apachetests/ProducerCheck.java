package io.sluice.apachetests;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.JMException;
import javax.management.MBeanServerDelegate;
import javax.management.MBeanServerNotification;
import javax.management.Notification;
import javax.management.ObjectName;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Proves that Sluice did the producing, from the MBeans that come and go in this JVM: every test made a producer, none
 * of them was Apache's, and in every class a broker had a connection from a client that called itself Sluice.
 */
public final class ProducerCheck implements AfterEachCallback, AfterAllCallback {
    /** False in the baseline run, where the checks are reversed. */
    static final boolean EXPECTS_SLUICE = !"apache".equals(System.getProperty("producer"));

    private final ObjectName anyProducer = new ObjectName("kafka.producer:type=producer-metrics,*");

    /** Apache's producer registers this from its constructor. Sluice's has the key {@code client-id} only. */
    private final ObjectName apachesProducer = new ObjectName("kafka.producer:type=app-info,id=*");

    private final ObjectName sluiceAtBroker = new ObjectName("kafka.server:clientSoftwareName=sluice,*");
    private final List<ObjectName> registeredInTest = new CopyOnWriteArrayList<>();
    private boolean ranATest;
    private boolean brokerSawSluice;

    public ProducerCheck() throws JMException {
        ManagementFactory.getPlatformMBeanServer()
                .addNotificationListener(MBeanServerDelegate.DELEGATE_NAME, this::onNotification, null, null);
    }

    private void onNotification(Notification notification, Object unused) {
        if (notification instanceof MBeanServerNotification change
                && change.getType().equals(MBeanServerNotification.REGISTRATION_NOTIFICATION)) {
            ObjectName name = change.getMBeanName();
            if (anyProducer.apply(name) || apachesProducer.apply(name) || sluiceAtBroker.apply(name)) {
                registeredInTest.add(name);
            }
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        List<ObjectName> registered = List.copyOf(registeredInTest);
        registeredInTest.clear();
        ranATest = true;
        brokerSawSluice |= registered.stream().anyMatch(sluiceAtBroker::apply);
        assertThat(registered).as("the test made a producer").anyMatch(anyProducer::apply);
        assertThat(registered.stream().anyMatch(apachesProducer::apply))
                .as("Apache's producer ran")
                .isEqualTo(!EXPECTS_SLUICE);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        boolean asExpected = !ranATest || brokerSawSluice == EXPECTS_SLUICE;
        ranATest = false;
        brokerSawSluice = false;
        assertThat(asExpected)
                .as("the brokers saw Sluice connect, unless this is the baseline")
                .isTrue();
    }
}
