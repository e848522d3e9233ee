package io.sluice.differential;

import static io.sluice.broker.KafkaError.KAFKA_STORAGE_ERROR;
import static io.sluice.broker.KafkaError.LEADER_NOT_AVAILABLE;
import static io.sluice.broker.KafkaError.NETWORK_EXCEPTION;
import static io.sluice.broker.KafkaError.NOT_ENOUGH_REPLICAS_AFTER_APPEND;
import static io.sluice.broker.KafkaError.NOT_LEADER_OR_FOLLOWER;
import static io.sluice.broker.KafkaError.REQUEST_TIMED_OUT;

import io.sluice.broker.Api;
import io.sluice.broker.KafkaError;
import io.sluice.differential.ScheduledFault.Effect;
import io.sluice.differential.ScheduledFault.Requests;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.protocol.Errors;

/**
 * Draws a round's faults so that they are fair. The producers batch differently, so "the next request" holds different
 * records for each. A fault that a producer can outlast may strike anywhere. One that costs records either lasts the
 * whole round, or strikes records that are sent one by one.
 */
final class FaultGenerator {
    private static final List<KafkaError> RETRIABLE = Arrays.stream(KafkaError.values())
            .filter(error -> Errors.valueOf(error.name()).exception() instanceof RetriableException)
            .toList();

    private static final List<KafkaError> POSSIBLE_AFTER_APPEND = List.of(
            LEADER_NOT_AVAILABLE,
            NOT_LEADER_OR_FOLLOWER,
            REQUEST_TIMED_OUT,
            NOT_ENOUGH_REPLICAS_AFTER_APPEND,
            KAFKA_STORAGE_ERROR,
            NETWORK_EXCEPTION);

    /** The errors, other than retriable ones, to which producers react each in a way of its own. */
    private static final List<KafkaError> NOTABLE = List.of(
            KafkaError.UNKNOWN_SERVER_ERROR,
            KafkaError.MESSAGE_TOO_LARGE,
            KafkaError.RECORD_LIST_TOO_LARGE,
            KafkaError.INVALID_RECORD,
            KafkaError.TOPIC_AUTHORIZATION_FAILED,
            KafkaError.CLUSTER_AUTHORIZATION_FAILED,
            KafkaError.UNSUPPORTED_VERSION,
            KafkaError.OUT_OF_ORDER_SEQUENCE_NUMBER,
            KafkaError.DUPLICATE_SEQUENCE_NUMBER,
            KafkaError.UNKNOWN_PRODUCER_ID,
            KafkaError.INVALID_PRODUCER_EPOCH,
            KafkaError.INVALID_PRODUCER_ID_MAPPING,
            KafkaError.INVALID_TXN_STATE,
            KafkaError.TRANSACTION_ABORTABLE);

    private static final List<Api> COORDINATOR_APIS = List.of(
            Api.FIND_COORDINATOR,
            Api.INIT_PRODUCER_ID,
            Api.ADD_PARTITIONS_TO_TXN,
            Api.ADD_OFFSETS_TO_TXN,
            Api.TXN_OFFSET_COMMIT,
            Api.END_TXN,
            Api.END_TXN);

    private final SeededRandom random;
    private final Story story;
    private final boolean impatient;

    FaultGenerator(SeededRandom random, Story story) {
        this.random = random;
        this.story = story;
        impatient = story.number("delivery.timeout.ms", 0) == SettingsGenerator.SHORT_DELIVERY_MILLIS;
    }

    boolean canRetry() {
        return !story.acks().equals("0") && !story.settings.containsKey("retries");
    }

    /** A round with this burst, or with a few records to its topics where the fault calls for that. */
    Round roundAround(Burst burst, Map<String, Integer> partitions) {
        if (random.percent(story.rounds.isEmpty() ? 50 : 15)) return new Round(burst);
        if (story.acks().equals("0")) {
            // Luck would decide whose requests are put off past the end of so short a login, and lost.
            if (story.clusterOptions.containsKey(ClusterGenerator.ENDS_LOGINS)) return new Round(burst);
            return new Round(burst)
                    .with(Requests.next(random.between(1, 3), Api.PRODUCE).suffer(slowness()));
        }
        if (random.percent(impatient ? 50 : 15) || (!canRetry() && random.percent(70))) {
            return costlyRound(burst.topics);
        }
        Round round = new Round(burst);
        if (!canRetry()) {
            boolean mayFailOnce = story.number("retries", 0) > 0;
            return round.with(Requests.next(1, Api.PRODUCE).suffer(mayFailOnce ? produceError() : slowness()));
        }
        if (story.clusterOptions.containsKey(ClusterGenerator.ELECTS_UNCLEANLY) && story.rounds.size() == 1) {
            return round.with(
                    ScheduledFault.uncleanElection(random.below(story.nodes)).lasting(600));
        }
        for (int left = impatient ? 1 : random.oneOf(1, 1, 2, 3); left > 0; left--) {
            ScheduledFault fault = passing(burst, partitions);
            round.with(random.percent(35) ? fault.at(random.below(burst.count)) : fault);
        }
        return round;
    }

    private Round costlyRound(List<String> topics) {
        Burst few = new Burst(random.between(2, 6), 100, topics.toArray(String[]::new));
        Round round = new Round(few);
        String topic = random.among(topics);
        Requests toTopic = Requests.every(Api.PRODUCE).forTopic(topic);
        int kind = random.below(impatient ? 10 : 6);
        if (kind < 4) {
            few.oneByOne();
            Effect effect =
                    canRetry() || random.percent(20) ? anyError() : random.oneOf(produceError(), lostConnection());
            return round.with(Requests.next(canRetry() ? 1 : random.between(1, 4), Api.PRODUCE)
                    .suffer(effect)
                    .at(random.below(2)));
        }
        return round.with(
                switch (kind) {
                    case 4 -> ScheduledFault.denyTopic(story.logsIn() ? TestCluster.USER : "ANONYMOUS", topic);
                    case 5 ->
                        story.isTransactional() && !story.splitsTransactionProtocols
                                ? lostTransaction().at(1)
                                : toTopic.suffer(finalError());
                    case 6, 7 -> toTopic.suffer(produceError());
                    default ->
                        Requests.every(Api.PRODUCE).suffer(random.oneOf(lostConnection(), Effect.HOLD, Effect.SILENCE));
                });
    }

    private ScheduledFault lostTransaction() {
        return ScheduledFault.of(new ClusterChange("the transaction times out", cluster -> {
            cluster.awaitOpenTransaction();
            try {
                cluster.broker.timeOutTransaction(story.settings.get("transactional.id"));
            } catch (IllegalArgumentException expired) {
                // An earlier change has expired the id, which costs the transaction too.
            }
        }));
    }

    private ScheduledFault passing(Burst burst, Map<String, Integer> partitions) {
        if (story.isTransactional() && random.percent(40)) return ofCoordinator();
        // A first login that is refused fails records at once, which is a documented difference.
        if (story.logsIn() && !story.rounds.isEmpty() && random.percent(40)) return refusedLogins();
        return switch (random.below(10)) {
            case 0, 1 -> briefly(Api.PRODUCE, produceError(), burst, partitions);
            case 2, 3 -> briefly(Api.PRODUCE, lostConnection(), burst, partitions);
            case 4 -> Requests.next(1, Api.PRODUCE).suffer(random.oneOf(silence(), slowness(), slowness()));
            case 5 ->
                Requests.next(1, Api.PRODUCE)
                        .suffer(random.oneOf(Effect.LATE, Effect.HOLD))
                        .lasting(outage());
            case 6, 7 -> ofOtherRequests();
            default -> ofNodes();
        };
    }

    private ScheduledFault briefly(Api api, Effect effect, Burst burst, Map<String, Integer> partitions) {
        if (random.percent(60)) {
            return Requests.next(random.oneOf(1, 1, 2, 3), api).suffer(effect);
        }
        String topic = random.among(burst.topics);
        Requests all = Requests.every(api);
        return random.oneOf(
                        all,
                        all.atNode(random.below(story.nodes)),
                        all.forTopic(topic),
                        all.forPartition(topic, random.below(partitions.get(topic))))
                .suffer(effect)
                .lasting(outage());
    }

    private ScheduledFault ofOtherRequests() {
        List<Api> apis = new ArrayList<>(List.of(Api.METADATA, Api.METADATA, Api.METADATA, Api.API_VERSIONS));
        if (story.rounds.isEmpty()) apis.add(Api.INIT_PRODUCER_ID);
        if (story.logsIn()) apis.addAll(List.of(Api.SASL_HANDSHAKE, Api.SASL_AUTHENTICATE));
        Api api = random.among(apis);
        if (random.percent(25)) return Requests.next(1, api).suffer(random.oneOf(silence(), slowness()));
        boolean mayErr = api == Api.METADATA || api == Api.INIT_PRODUCER_ID;
        Effect effect = mayErr && random.percent(45) ? Effect.error(random.among(RETRIABLE)) : lostConnection();
        if (api == Api.METADATA && random.percent(10)) {
            effect = Effect.error(random.oneOf(KafkaError.REBOOTSTRAP_REQUIRED, KafkaError.UNKNOWN_SERVER_ERROR));
        }
        return random.percent(40)
                ? Requests.next(random.between(1, 3), api).suffer(effect)
                : Requests.every(api).suffer(effect).lasting(outage());
    }

    private ScheduledFault ofNodes() {
        int node = random.below(story.nodes);
        List<Integer> all = IntStream.range(0, story.nodes).boxed().toList();
        List<Integer> some = random.percent(25) ? all : List.of(node);
        boolean mayLag = story.acks().equals("all");
        if (node > 0 && random.percent(25)) {
            return ScheduledFault.foreignCluster(node).lasting(outage());
        }
        return switch (random.below(8)) {
            case 0 -> ScheduledFault.of(ClusterChange.dropConnections());
            case 1 -> ScheduledFault.of(ClusterChange.moveLeaders());
            case 2 -> ScheduledFault.staleMetadata(some).lasting(outage());
            case 3 -> (mayLag ? ScheduledFault.freeze(some) : ScheduledFault.stop(some)).lasting(outage());
            case 4 -> (mayLag ? ScheduledFault.holdReplication(some) : ScheduledFault.stop(some)).lasting(outage());
            case 5 -> ScheduledFault.of(node == 0 ? ClusterChange.moveLeaders() : ClusterChange.moveToNewPort(node));
            default -> ScheduledFault.stop(some).lasting(outage());
        };
    }

    private ScheduledFault ofCoordinator() {
        if (random.percent(25)) {
            int node = random.below(story.nodes);
            int loadMillis = outage();
            return ScheduledFault.of(new ClusterChange(
                    "node " + node + " becomes the coordinator, after loading for " + loadMillis + " ms",
                    cluster -> cluster.broker.moveCoordinators(node, Duration.ofMillis(loadMillis))));
        }
        Api api = random.among(COORDINATOR_APIS);
        if (random.percent(20)) return Requests.next(1, api).suffer(random.oneOf(silence(), slowness()));
        KafkaError usual = random.oneOf(
                KafkaError.NOT_COORDINATOR,
                KafkaError.COORDINATOR_NOT_AVAILABLE,
                KafkaError.COORDINATOR_LOAD_IN_PROGRESS,
                KafkaError.CONCURRENT_TRANSACTIONS);
        return Requests.next(random.between(1, 3), api)
                .suffer(random.oneOf(lostConnection(), Effect.error(usual), Effect.error(random.among(RETRIABLE))));
    }

    private ScheduledFault refusedLogins() {
        Requests logins = Requests.every(Api.SASL_AUTHENTICATE);
        if (random.percent(25)) return logins.reloginsOnly().suffer(Effect.REFUSED_LOGIN);
        ScheduledFault refusal = logins.suffer(Effect.REFUSED_LOGIN);
        return (random.percent(50) ? refusal : refusal.and(ClusterChange.dropConnections())).lasting(300);
    }

    private Effect produceError() {
        return random.oneOf(
                Effect.error(random.among(RETRIABLE)),
                Effect.error(random.among(POSSIBLE_AFTER_APPEND)),
                Effect.errorAfterAppend(random.among(POSSIBLE_AFTER_APPEND)));
    }

    private Effect finalError() {
        return random.oneOf(
                Effect.error(KafkaError.RECORD_LIST_TOO_LARGE),
                Effect.error(KafkaError.INVALID_RECORD),
                Effect.errorAfterAppend(KafkaError.UNKNOWN_SERVER_ERROR));
    }

    private Effect anyError() {
        if (random.percent(5)) return new Effect("refused with code 999", requests -> requests.failWithCode(999));
        return Effect.error(random.percent(75) ? random.among(NOTABLE) : random.oneOf(KafkaError.values()));
    }

    private Effect lostConnection() {
        return random.oneOf(Effect.DISCONNECT, Effect.RESET, Effect.LOST_ANSWER, Effect.CUT_REQUEST, Effect.CUT_ANSWER);
    }

    private Effect silence() {
        return random.oneOf(Effect.SILENCE, Effect.SILENCE_AFTER);
    }

    private Effect slowness() {
        int millis = random.oneOf(50, 200, story.acks().equals("0") || !canRetry() ? 100 : 700);
        return random.oneOf(Effect.delay(millis), Effect.lateAnswer(millis), Effect.throttle(millis));
    }

    private int outage() {
        return random.oneOf(100, 300, impatient ? 300 : 700);
    }
}
