package io.sluice.broker.internal.handler;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.fault.Target;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.message.TopicPartitions;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Helps with the many requests whose parts succeed or fail separately. */
final class RequestParts {
    /** An entry's answer can be some forty settings, so the limit on a request's elements would allow too large a response. */
    private static final int MAX_ENTRIES = 10_000;

    private RequestParts() {}

    /** Refuses an administrative request whose entries are too many, or would have the same work done again. */
    static <P> void checkEntries(List<P> entries, Function<P, Object> identity) {
        if (entries.size() > MAX_ENTRIES
                || entries.stream().map(identity).distinct().count() < entries.size()) {
            throw new Refusal(ErrorCode.INVALID_REQUEST);
        }
    }

    /** Refuses a request that would have a partition read again and again. */
    static <P extends Struct> void checkDistinct(List<TopicData<P>> topics, ToIntFunction<P> index) {
        Map<String, Set<Integer>> seen = new HashMap<>();
        for (TopicData<P> topic : topics) {
            Set<Integer> indexes = seen.computeIfAbsent(topic.name(), absent -> new HashSet<>());
            for (P part : topic.partitions()) {
                if (!indexes.add(index.applyAsInt(part))) throw new Refusal(ErrorCode.INVALID_REQUEST);
            }
        }
    }

    /** Answers each partition; one that is refused gets the answer for its refusal. */
    static <P extends Struct, A extends Struct> List<TopicData<A>> answer(
            List<TopicData<P>> topics, BiFunction<String, P, A> answer, BiFunction<P, ErrorCode, A> refusal) {
        return TopicData.mapAll(topics, (topic, part) -> {
            try {
                return answer.apply(topic, part);
            } catch (Refusal refused) {
                return refusal.apply(part, refused.error());
            }
        });
    }

    /** The same for a flat list, such as the topics of an administrative request. */
    static <P, A> List<A> answerEach(List<P> parts, Function<P, A> answer, BiFunction<P, Refusal, A> refusal) {
        List<A> answers = new ArrayList<>(parts.size());
        for (P part : parts) {
            try {
                answers.add(answer.apply(part));
            } catch (Refusal refused) {
                answers.add(refusal.apply(part, refused));
            }
        }
        return answers;
    }

    static <P extends Struct> boolean includeTarget(List<TopicData<P>> topics, ToIntFunction<P> index, Target target) {
        return topics.stream()
                .anyMatch(topic -> topic.partitions().stream()
                        .anyMatch(part -> target.covers(topic.name(), index.applyAsInt(part))));
    }

    static boolean includeTarget(List<TopicPartitions> topics, Target target) {
        return topics.stream()
                .anyMatch(topic -> topic.partitions().stream().anyMatch(index -> target.covers(topic.name(), index)));
    }

    /** Answers each partition of a request that names them by number alone. */
    static <A extends Struct> List<TopicData<A>> answerNumbered(
            List<TopicPartitions> topics, BiFunction<String, Integer, A> answer) {
        List<TopicData<A>> answers = new ArrayList<>(topics.size());
        for (TopicPartitions topic : topics) {
            answers.add(new TopicData<>(
                    topic.name(),
                    topic.partitions().stream()
                            .map(index -> answer.apply(topic.name(), index))
                            .toList()));
        }
        return answers;
    }
}
