package io.sluice.producer.internal.metadata;

import io.sluice.producer.internal.config.ConnectionSettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ResponseHandler;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.MetadataResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to send a Metadata request. It asks only about the topics that need it, and backs off while the answers
 * hold no news, so that trouble never becomes a storm of requests. Sender thread only.
 */
final class MetadataUpdater {
    private static final long NEVER = Long.MAX_VALUE;

    /** A request that has gone unanswered this long no longer keeps us from asking another broker. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Brokers brokers;
    private final Backoff backoff;
    private final Metadata metadata;
    private final long maxAgeNanos;
    private final long rebootstrapAfterNanos;
    private final Set<TopicMetadata> stale = new LinkedHashSet<>();

    /** A request is wanted even with no topic in it. The first one finds the brokers ahead of the first record. */
    private boolean wantsBrokers = true;

    /** One round of dialling is worth it although no one is waiting. */
    private boolean eager = true;

    private boolean skipsBackoff;
    private @Nullable Lookup current;
    private long requestsSent;
    private int fruitlessAnswers;
    private long backoffEndNanos;
    private long nextFullRefreshNanos = NEVER;
    private long unansweredSinceNanos = NEVER;
    private long patienceNanos = PATIENCE_NANOS;
    private long wakeNanos;
    private volatile long answeredNanos;

    MetadataUpdater(Settings settings, Brokers brokers, Backoff backoff, Metadata metadata) {
        this.brokers = brokers;
        this.backoff = backoff;
        this.metadata = metadata;
        this.maxAgeNanos = settings.nanos(ConnectionSettings.METADATA_MAX_AGE_MS);
        this.rebootstrapAfterNanos = settings.nanos(ConnectionSettings.METADATA_RECOVERY_REBOOTSTRAP_TRIGGER_MS);
    }

    long requestsSent() {
        return requestsSent;
    }

    long answeredNanos() {
        return answeredNanos;
    }

    void want(TopicMetadata topic, boolean atOnce) {
        if (stale.add(topic) || atOnce) {
            wakeNanos = 0;
        }
        skipsBackoff |= atOnce;
    }

    void wantSignOfLife() {
        wantsBrokers = true;
        skipsBackoff = true;
        wakeNanos = 0;
    }

    void forget(TopicMetadata topic) {
        stale.remove(topic);
    }

    void onConnectionFailed() {
        eager = false;
    }

    long nextDeadlineNanos() {
        return Math.min(wakeNanos, nextFullRefreshNanos);
    }

    void advance(long nowNanos) {
        if (nowNanos >= nextFullRefreshNanos) {
            metadata.activeTopics().forEach(stale::add);
            eager = true;
            nextFullRefreshNanos = NEVER;
        }
        if (current != null && nowNanos >= current.sentNanos + patienceNanos) {
            patienceNanos *= 2; // or a cluster that is merely slow would never be heard out
            current.askAgain();
        }
        wakeNanos = current != null ? current.sentNanos + patienceNanos : sendIfDue(nowNanos);
    }

    /** Returns when to look again, unless a connection's news comes first. */
    private long sendIfDue(long nowNanos) {
        if ((stale.isEmpty() && !wantsBrokers) || !(eager || metadata.isAwaited() || brokers.anyIsConnected())) {
            unansweredSinceNanos = NEVER;
            return NEVER;
        }
        if (nowNanos < backoffEndNanos && !skipsBackoff) {
            return backoffEndNanos;
        }
        if (unansweredSinceNanos != NEVER
                && nowNanos - unansweredSinceNanos > Math.max(rebootstrapAfterNanos, PATIENCE_NANOS)) {
            unansweredSinceNanos = NEVER;
            metadata.rebootstrap("no metadata came within metadata.recovery.rebootstrap.trigger.ms", nowNanos);
        }
        unansweredSinceNanos = Math.min(unansweredSinceNanos, nowNanos);
        Broker broker = brokers.anyReady(nowNanos);
        if (broker == null) {
            return NEVER;
        }
        send(broker, nowNanos);
        return nowNanos + patienceNanos;
    }

    private void send(Broker broker, long nowNanos) {
        Lookup lookup = new Lookup(broker, List.copyOf(stale), ++requestsSent, nowNanos);
        List<String> names = new ArrayList<>(stale.size());
        for (TopicMetadata topic : stale) {
            names.add(topic.name());
            topic.queues().unrouted().onLookupStarted();
        }
        stale.clear();
        wantsBrokers = false;
        skipsBackoff = false;
        current = lookup;
        short version = broker.connection().version(ApiKey.METADATA);
        broker.connection().send(MetadataRequest.forTopics(names, true), version, true, lookup, nowNanos);
    }

    /** One request. Once another has taken its place, its answer is too old to use. */
    private final class Lookup implements ResponseHandler<MetadataResponse> {
        private final Broker broker;
        private final List<TopicMetadata> topics;
        private final long number;
        private final long sentNanos;

        Lookup(Broker broker, List<TopicMetadata> topics, long number, long sentNanos) {
            this.broker = broker;
            this.topics = topics;
            this.number = number;
            this.sentNanos = sentNanos;
        }

        @Override
        public void onResponse(MetadataResponse response, long nowNanos) {
            if (number != requestsSent) {
                return;
            }
            boolean news = false;
            if (response.errorCode() == ErrorCode.REBOOTSTRAP_REQUIRED) {
                askAgain();
                metadata.rebootstrap(broker + " asked for it", nowNanos);
            } else if (response.errorCode() != ErrorCode.NONE
                    || response.brokers().isEmpty()) {
                askAgain(); // a broker that is starting up knows of no brokers
            } else {
                news = accept(response, nowNanos);
            }
            fruitlessAnswers =
                    news || (stale.isEmpty() && !wantsBrokers) ? 0 : Math.min(fruitlessAnswers + 1, Integer.SIZE);
            backoffEndNanos = backoff.endNanos(Math.max(0, fruitlessAnswers - 1), nowNanos);
        }

        @Override
        public void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
            if (equals(current)) {
                askAgain();
            }
        }

        private boolean accept(MetadataResponse response, long nowNanos) {
            if (current == null) {
                topics.forEach(stale::remove); // it was slow, but no other broker has been asked yet
                wantsBrokers = false;
            }
            current = null;
            eager = false;
            patienceNanos = PATIENCE_NANOS;
            answeredNanos = nowNanos;
            unansweredSinceNanos = NEVER;
            if (nextFullRefreshNanos == NEVER && !topics.isEmpty()) {
                nextFullRefreshNanos = nowNanos + maxAgeNanos;
            }
            boolean news = metadata.apply(response, broker, number, nowNanos);
            metadata.askAgainIfAwaited(topics);
            if (!news && !topics.isEmpty() && metadata.isAwaited()) {
                brokers.dialAnother(nowNanos); // this broker may be the one that is behind
            }
            brokers.dropStrangers(nowNanos);
            return news;
        }

        private void askAgain() {
            current = null;
            stale.addAll(topics);
            wantsBrokers = true;
            wakeNanos = 0;
        }
    }
}
