package io.sluice.agent.internal.isolated;

import io.sluice.kafka.SluiceProducer;
import io.sluice.kafka.internal.AgentAccess;
import io.sluice.kafka.internal.ResumableTransactions;
import io.sluice.kafka.internal.SettingsVerdict;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntBiFunction;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** Makes what a switched {@code KafkaProducer} holds, under the names that {@code KafkaProducerRewriter} gives. */
final class SwitchedFields implements Consumer<AgentAccess<Object, Object>> {
    private @Nullable AgentAccess<Object, Object> access;
    private @Nullable TracerSupport tracers;

    private SwitchedFields() {}

    static List<String> refusals(Map<String, Object> settings) {
        return SettingsVerdict.refusals(settings);
    }

    static Map<String, @Nullable Object> create(
            Map<String, Object> settings,
            @Nullable Object keySerializer,
            @Nullable Object valueSerializer,
            boolean forFlink) {
        SwitchedFields maker = new SwitchedFields();
        Map<String, Object> withAgent = new HashMap<>(settings);
        withAgent.put(AgentAccess.SETTING, maker);
        SluiceProducer<Object, Object> producer = maker.new Delegate(withAgent, keySerializer, valueSerializer);
        try {
            Map<String, @Nullable Object> fields = maker.fieldsAround(producer);
            if (forFlink && settings.get("transactional.id") != null) {
                fields.put("sluice$transactions", new FlinkTransactions(ResumableTransactions.of(producer)));
            }
            return fields;
        } catch (RuntimeException | LinkageError e) {
            producer.close(Duration.ZERO);
            throw e;
        }
    }

    /** Called by the adapter's constructor. */
    @Override
    public void accept(AgentAccess<Object, Object> granted) {
        access = granted;
        tracers = new TracerSupport(granted);
    }

    private Map<String, @Nullable Object> fieldsAround(SluiceProducer<Object, Object> producer) {
        AgentAccess<Object, Object> steps = Objects.requireNonNull(access);
        TracerSupport support = Objects.requireNonNull(tracers);
        Function<ProducerRecord<Object, Object>, ProducerRecord<Object, Object>> intercept = steps::intercept;
        BiFunction<ProducerRecord<Object, Object>, Callback, Future<RecordMetadata>> send = steps::sendIntercepted;
        ToIntBiFunction<ProducerRecord<Object, Object>, Future<RecordMetadata>> size = support::afterSend;

        Map<String, @Nullable Object> fields = support.apachesFields();
        fields.put("sluice$producer", producer);
        fields.put("sluice$intercept", intercept);
        fields.put("sluice$send", send);
        fields.put("sluice$size", size);
        return fields;
    }

    /** After these two calls Apache's producer knows the cluster's id, so the first record's span has it. */
    private final class Delegate extends SluiceProducer<Object, Object> {
        @SuppressWarnings("unchecked") // the types of keys and values are erased on both sides
        Delegate(Map<String, Object> settings, @Nullable Object keySerializer, @Nullable Object valueSerializer) {
            super(settings, (Serializer<Object>) keySerializer, (Serializer<Object>) valueSerializer);
        }

        @Override
        public List<PartitionInfo> partitionsFor(String topic) {
            List<PartitionInfo> partitions = super.partitionsFor(topic);
            Objects.requireNonNull(tracers).showClusterId();
            return partitions;
        }

        @Override
        public void initTransactions() {
            super.initTransactions();
            Objects.requireNonNull(tracers).showClusterId();
        }
    }
}
