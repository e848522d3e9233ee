package io.sluice.producer.internal.metrics;

import java.lang.management.ManagementFactory;
import java.util.regex.Pattern;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import org.slf4j.LoggerFactory;

/** A group as a read-only MBean named {@code DOMAIN:type=GROUP,client-id=ID,...}, with an attribute for each metric. */
final class GroupMBean implements DynamicMBean {
    private static final Pattern NEEDS_NO_QUOTES = Pattern.compile("[\\w.% -]+");

    private final String objectName;
    private final MetricGroup group;

    GroupMBean(String domain, MetricGroup group) {
        StringBuilder name = new StringBuilder(domain).append(":type=").append(group.name());
        group.tags()
                .forEach((key, value) -> name.append(',')
                        .append(key)
                        .append('=')
                        .append(NEEDS_NO_QUOTES.matcher(value).matches() ? value : ObjectName.quote(value)));
        this.objectName = name.toString();
        this.group = group;
    }

    /** Returns false if another producer has the name, and leaves it to that one. */
    boolean register() {
        try {
            ManagementFactory.getPlatformMBeanServer().registerMBean(this, new ObjectName(objectName));
            return true;
        } catch (InstanceAlreadyExistsException e) {
            if (group.tags().size() == 1) { // once, for the producer's own group
                LoggerFactory.getLogger(GroupMBean.class)
                        .warn("JMX shows another producer as {}; give each its own client.id", objectName);
            }
            return false;
        } catch (JMException e) {
            throw new IllegalStateException("Could not register " + objectName, e);
        }
    }

    void unregister() {
        try {
            ManagementFactory.getPlatformMBeanServer().unregisterMBean(new ObjectName(objectName));
        } catch (JMException e) {
            LoggerFactory.getLogger(GroupMBean.class).warn("Could not unregister {}", objectName, e);
        }
    }

    @Override
    public Object getAttribute(String name) throws AttributeNotFoundException {
        AttributeList found = getAttributes(new String[] {name});
        if (found.isEmpty()) throw new AttributeNotFoundException(name);
        return found.asList().get(0).getValue();
    }

    @Override
    public AttributeList getAttributes(String[] names) {
        AttributeList found = new AttributeList();
        for (String name : names) {
            for (Definition definition : group.definitions()) {
                if (definition.name().equals(name)) found.add(new Attribute(name, definition.valueIn(group)));
            }
        }
        return found;
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        MBeanAttributeInfo[] attributes = group.definitions().stream()
                .map(metric ->
                        new MBeanAttributeInfo(metric.name(), "double", metric.description(), true, false, false))
                .toArray(MBeanAttributeInfo[]::new);
        return new MBeanInfo(getClass().getName(), group.name(), attributes, null, null, null);
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
        throw new AttributeNotFoundException(attribute.getName() + " is read-only");
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        return new AttributeList();
    }

    @Override
    public Object invoke(String operation, Object[] arguments, String[] signature) throws ReflectionException {
        throw new ReflectionException(new NoSuchMethodException(operation));
    }
}
