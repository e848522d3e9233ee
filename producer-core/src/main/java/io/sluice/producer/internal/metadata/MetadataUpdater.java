package io.sluice.producer.internal.metadata;

import io.sluice.producer.internal.config.ConnectionSettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.connection.ResponseHandler;
import io.sluice.producer.internal.network.Backoff;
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
 * Decides when to send a Metadata request. It asks only about the topics that need it, and backs off while requests fail
 * or their answers change nothing, so that trouble never becomes a storm of requests. Sender thread only.
 */
final class MetadataUpdater {
    private static final long NEVER = Long.MAX_VALUE;

    /** A request that has gone unanswered this long no longer keeps us from asking another broker. */
    private static final long FIRST_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final Brokers brokers;
    private final Backoff backoff;
    private final Metadata metadata;
    private final boolean allowsAutoCreation;
    private final long maxAgeNanos;
    private final long rebootstrapAfterNanos;
    private final Set<TopicMetadata> stale = new LinkedHashSet<>();

    /** Whether to send a request even with no topic in it. The first such request finds the brokers before any record does. */
    private boolean wantsBrokers = true;

    /** At the start, dial once even though nothing is waiting. */
    private boolean eager = true;

    /** Once metadata.max.age.ms has passed, keep dialling until an answer comes or the topics go idle. */
    private boolean overdue;

    private boolean skipsBackoff;
    private @Nullable Fetch current;
    private long requestsSent;
    private boolean lastRequestFailed;
    private long nextFullRefreshNanos = NEVER;
    private long unansweredSinceNanos = NEVER;
    private long timeoutNanos = FIRST_TIMEOUT_NANOS;
    private long wakeNanos;
    private volatile long answeredNanos;

    MetadataUpdater(Settings settings, Brokers brokers, Backoff backoff, Metadata metadata) {
        this.brokers = brokers;
        this.backoff = backoff;
        this.metadata = metadata;
        this.allowsAutoCreation = settings.get(ConnectionSettings.ALLOW_AUTO_CREATE_TOPICS);
        this.maxAgeNanos = settings.nanos(ConnectionSettings.METADATA_MAX_AGE_MS);
        this.rebootstrapAfterNanos = settings.nanos(ConnectionSettings.METADATA_RECOVERY_REBOOTSTRAP_TRIGGER_MS);
    }

    long requestsSent() {
        return requestsSent;
    }

    long answeredNanos() {
        return answeredNanos;
    }

    void requestUpdate(TopicMetadata topic, boolean atOnce) {
        if (stale.add(topic) || atOnce) {
            wakeNanos = 0;
        }
        skipsBackoff |= atOnce;
    }

    void requestBrokers() {
        wantsBrokers = true;
        skipsBackoff = true;
        wakeNanos = 0;
    }

    /** Asks where the brokers are as soon as backoff allows. */
    void requestBrokersInTurn() {
        wantsBrokers = true;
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
            overdue = true;
            nextFullRefreshNanos = NEVER;
        }
        if (current != null && nowNanos >= current.sentNanos + timeoutNanos) {
            timeoutNanos *= 2; // otherwise each answer of a slow cluster would be superseded before it came
            current.askAgain();
        }
        wakeNanos = current != null ? current.sentNanos + timeoutNanos : sendIfDue(nowNanos);
    }

    /** Returns when to look again, unless a connection's event comes first. */
    private long sendIfDue(long nowNanos) {
        boolean mayDial = eager || (overdue && !stale.isEmpty());
        if ((stale.isEmpty() && !wantsBrokers) || !(mayDial || metadata.isAwaited() || brokers.anyIsConnected())) {
            unansweredSinceNanos = NEVER;
            return NEVER;
        }
        if (backoff.isWaiting(nowNanos) && (!skipsBackoff || lastRequestFailed)) {
            return backoff.endNanos();
        }
        if (unansweredSinceNanos != NEVER
                && nowNanos - unansweredSinceNanos > Math.max(rebootstrapAfterNanos, FIRST_TIMEOUT_NANOS)) {
            unansweredSinceNanos = NEVER;
            metadata.rebootstrap("no metadata came within metadata.recovery.rebootstrap.trigger.ms", nowNanos);
        }
        unansweredSinceNanos = Math.min(unansweredSinceNanos, nowNanos);
        Broker broker = brokers.anyReadyForMetadata(nowNanos);
        if (broker == null) {
            return NEVER;
        }
        send(broker, nowNanos);
        return nowNanos + timeoutNanos;
    }

    private void send(Broker broker, long nowNanos) {
        Fetch fetch = new Fetch(broker, List.copyOf(stale), ++requestsSent, nowNanos);
        List<String> names = new ArrayList<>(stale.size());
        for (TopicMetadata topic : stale) {
            names.add(topic.name());
            topic.queues().unassigned().onLookupStarted();
        }
        stale.clear();
        wantsBrokers = false;
        skipsBackoff = false;
        current = fetch;
        short version = broker.connection().version(ApiKey.METADATA);
        broker.connection().send(MetadataRequest.forTopics(names, allowsAutoCreation), version, true, fetch, nowNanos);
    }

    /** One request. Once another has taken its place, its answer is too old to use. */
    private final class Fetch implements ResponseHandler<MetadataResponse> {
        private final Broker broker;
        private final List<TopicMetadata> topics;
        private final long number;
        private final long sentNanos;

        Fetch(Broker broker, List<TopicMetadata> topics, long number, long sentNanos) {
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
            boolean changed = false;
            if (response.errorCode() == ErrorCode.REBOOTSTRAP_REQUIRED) {
                askAgain();
                metadata.rebootstrap(broker + " asked for it", nowNanos);
            } else if (response.errorCode() != ErrorCode.NONE
                    || response.brokers().isEmpty()) {
                askAgain(); // a broker that is starting up knows of no brokers
            } else {
                changed = accept(response, nowNanos);
            }
            lastRequestFailed = false;
            if (changed || (stale.isEmpty() && !wantsBrokers)) {
                backoff.reset();
            }
            backoff.start(nowNanos);
        }

        @Override
        public void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos) {
            if (number == requestsSent) {
                askAgain();
                lastRequestFailed = true;
                backoff.start(nowNanos);
            }
        }

        private boolean accept(MetadataResponse response, long nowNanos) {
            if (current == null) {
                topics.forEach(stale::remove); // it was slow, but no other broker has been asked yet
                wantsBrokers = false;
            }
            current = null;
            eager = false;
            overdue = false;
            timeoutNanos = FIRST_TIMEOUT_NANOS;
            answeredNanos = nowNanos;
            unansweredSinceNanos = NEVER;
            if (nextFullRefreshNanos == NEVER && !topics.isEmpty()) {
                nextFullRefreshNanos = nowNanos + maxAgeNanos;
            }
            boolean changed = metadata.apply(response, broker, number, nowNanos);
            metadata.requestAgainIfNeeded(topics);
            if (!changed && !topics.isEmpty() && metadata.isAwaited()) {
                brokers.dialAnother(nowNanos); // this broker's metadata may be stale, and another's newer
            }
            brokers.closeUnusedAddresses(nowNanos);
            return changed;
        }

        private void askAgain() {
            current = null;
            stale.addAll(topics);
            wantsBrokers = true;
            wakeNanos = 0;
        }
    }
}
