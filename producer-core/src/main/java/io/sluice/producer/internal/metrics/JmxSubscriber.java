package io.sluice.producer.internal.metrics;

import java.util.HashMap;
import java.util.Map;

/** Keeps an MBean for each group. It names no JMX class, so that none is loaded before the first group arrives. */
final class JmxSubscriber implements Subscriber {
    private final String domain;
    private final Map<MetricGroup, GroupMBean> registered = new HashMap<>();

    JmxSubscriber(String domain) {
        this.domain = domain;
    }

    @Override
    public void added(MetricGroup group) {
        GroupMBean bean = new GroupMBean(domain, group);
        if (bean.register()) registered.put(group, bean);
    }

    @Override
    public void removed(MetricGroup group) {
        GroupMBean bean = registered.remove(group);
        if (bean != null) bean.unregister();
    }

    @Override
    public void close() {
        for (GroupMBean bean : registered.values()) bean.unregister();
        registered.clear();
    }
}
