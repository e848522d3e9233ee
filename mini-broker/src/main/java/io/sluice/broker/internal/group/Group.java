package io.sluice.broker.internal.group;

import static io.sluice.protocol.internal.wire.ErrorCode.FENCED_INSTANCE_ID;
import static io.sluice.protocol.internal.wire.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static io.sluice.protocol.internal.wire.ErrorCode.ILLEGAL_GENERATION;
import static io.sluice.protocol.internal.wire.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static io.sluice.protocol.internal.wire.ErrorCode.MEMBER_ID_REQUIRED;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.REBALANCE_IN_PROGRESS;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_MEMBER_ID;

import io.sluice.broker.internal.base.Alarm;
import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.Cluster;
import io.sluice.broker.internal.cluster.CoordinatorMemory;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A consumer group on the classic protocol: all members join, their leader assigns, and all fetch their share. */
public final class Group {
    /** Where a group is in a rebalance. */
    public enum State {
        EMPTY("Empty"),
        JOINING("PreparingRebalance"),
        SYNCING("CompletingRebalance"),
        STABLE("Stable");

        private final String kafkaName;

        State(String kafkaName) {
            this.kafkaName = kafkaName;
        }

        public String kafkaName() {
            return kafkaName;
        }
    }

    private static final int MAX_MEMBERS = 1000;
    private static final int MAX_PROTOCOLS = 100;
    private static final int MAX_NAME_CHARS = 250;

    private final Cluster cluster;
    private final Offsets offsets = new Offsets();
    private final Set<Member> members = new LinkedHashSet<>(); // the oldest leads
    private final Map<String, Member> byId = new HashMap<>();
    private final Map<String, Member> byInstanceId = new HashMap<>();
    private final Set<String> unconfirmedIds = new HashSet<>();
    private final Alarm phaseTimeout;
    private State state = State.EMPTY;
    private int generation;
    private String protocolType = "";
    private String protocol = "";

    Group(Cluster cluster) {
        this.cluster = cluster;
        this.phaseTimeout = new Alarm(cluster.scheduler(), this::onPhaseTimeout);
    }

    public Offsets offsets() {
        return offsets;
    }

    public State state() {
        return state;
    }

    public String protocolType() {
        return protocolType;
    }

    public String protocol() {
        return protocol;
    }

    public List<Member> members() {
        return List.copyOf(members);
    }

    public void join(JoinAttempt attempt, Consumer<JoinResult> reply) {
        checkProtocols(attempt);
        cluster.coordinatorMemory().reserve(attempt.sizeBytes());
        String id = attempt.memberId();
        if (id.isEmpty()) {
            joinWithoutId(attempt, reply);
        } else if (unconfirmedIds.remove(id)) {
            admit(id, attempt, reply);
        } else {
            rejoin(member(id, attempt.instanceId()), attempt, reply);
        }
    }

    public void sync(MemberIdentity identity, Map<String, byte[]> assignments, BiConsumer<ErrorCode, byte[]> reply) {
        Member member = currentMember(identity);
        if (state == State.JOINING) throw new Refusal(REBALANCE_IN_PROGRESS);
        cluster.coordinatorMemory()
                .reserve(assignments.values().stream()
                        .mapToLong(share -> share.length)
                        .sum());
        member.awaitSync(reply);
        if (state == State.STABLE) {
            member.answerSync(NONE);
        } else if (member == leader()) {
            state = State.STABLE;
            phaseTimeout.cancel();
            for (Member each : members) {
                each.assignment = assignments.getOrDefault(each.id, Member.NOTHING);
                each.answerSync(NONE);
            }
        }
    }

    public void heartbeat(MemberIdentity identity) {
        currentMember(identity).heardFrom();
        if (state == State.JOINING) throw new Refusal(REBALANCE_IN_PROGRESS);
    }

    /** A static member can be removed by its instance id alone. */
    public void leave(String memberId, @Nullable String instanceId) {
        Member byInstance = memberId.isEmpty() ? byInstanceId.get(instanceId) : null;
        if (!unconfirmedIds.remove(memberId)) remove(byInstance != null ? byInstance : member(memberId, instanceId));
    }

    /** Refuses a commit from a member that may have lost its partitions. */
    public void checkCommit(MemberIdentity identity) {
        if (identity.isOutsider() && state == State.EMPTY) return;
        currentMember(identity).heardFrom();
        if (state == State.SYNCING) throw new Refusal(REBALANCE_IN_PROGRESS);
    }

    /** Old producers name no member in a transaction's commit, and are let through. */
    public void checkTransactionalCommit(MemberIdentity identity) {
        if (!identity.isOutsider()) currentMember(identity);
    }

    long sizeBytes() {
        return offsets.sizeBytes()
                + CoordinatorMemory.sizeOfEntry(protocolType)
                + unconfirmedIds.stream()
                        .mapToLong(CoordinatorMemory::sizeOfEntry)
                        .sum()
                + members.stream()
                        .mapToLong(member -> member.attempt.sizeBytes() + member.assignment.length)
                        .sum();
    }

    private void joinWithoutId(JoinAttempt attempt, Consumer<JoinResult> reply) {
        String instanceId = attempt.instanceId();
        String name = Objects.requireNonNullElse(instanceId, attempt.clientId());
        String id = name.substring(0, Math.min(name.length(), MAX_NAME_CHARS)) + "-" + cluster.newId();
        Member predecessor = byInstanceId.get(instanceId);
        if (predecessor != null) {
            replaceStaticMember(predecessor, id, attempt, reply);
        } else if (members.size() + unconfirmedIds.size() >= MAX_MEMBERS) {
            throw new Refusal(GROUP_MAX_SIZE_REACHED);
        } else if (instanceId == null && attempt.confirmsId()) {
            unconfirmedIds.add(id);
            cluster.scheduler().after(attempt.sessionTimeout(), () -> unconfirmedIds.remove(id));
            reply.accept(JoinResult.refused(MEMBER_ID_REQUIRED, id));
        } else {
            admit(id, attempt, reply);
        }
    }

    private void admit(String id, JoinAttempt attempt, Consumer<JoinResult> reply) {
        Member member = new Member(id, attempt, cluster.scheduler(), this::remove);
        members.add(member);
        byId.put(id, member);
        if (attempt.instanceId() != null) byInstanceId.put(attempt.instanceId(), member);
        protocolType = attempt.protocolType();
        member.awaitJoin(reply);
        rebalance();
    }

    private void rejoin(Member member, JoinAttempt attempt, Consumer<JoinResult> reply) {
        // A follower that only missed its answer gets it again. The leader rejoins to ask for a rebalance.
        boolean repeats = member.offersTheSameAs(attempt)
                && (state == State.SYNCING || (state == State.STABLE && member != leader()));
        member.attempt = attempt;
        member.awaitJoin(reply);
        if (repeats) {
            member.answerJoin(joinResultOf(member));
        } else {
            rebalance();
        }
    }

    /** A static member has restarted: it takes over its old place, if possible without a rebalance. */
    private void replaceStaticMember(Member member, String newId, JoinAttempt attempt, Consumer<JoinResult> reply) {
        String leaderId = leader().id; // the old id, if this is the leader, so that it does not assign again
        member.dismiss(FENCED_INSTANCE_ID);
        byId.remove(member.id);
        byId.put(newId, member);
        member.id = newId;
        member.attempt = attempt;
        member.awaitJoin(reply);
        if (state == State.STABLE && electProtocol().equals(protocol)) {
            member.answerJoin(new JoinResult(NONE, generation, protocol, leaderId, newId, List.of()));
        } else {
            rebalance();
        }
    }

    private void remove(Member member) {
        forget(member);
        rebalance();
    }

    private void forget(Member member) {
        member.dismiss(UNKNOWN_MEMBER_ID);
        members.remove(member);
        byId.remove(member.id);
        byInstanceId.values().remove(member);
    }

    private void rebalance() {
        if (state != State.JOINING) {
            state = State.JOINING;
            members.forEach(member -> member.answerSync(REBALANCE_IN_PROGRESS));
            phaseTimeout.restart(rebalanceTimeout());
        }
        if (members.stream().allMatch(Member::hasJoined)) beginGeneration();
    }

    private void beginGeneration() {
        generation++;
        if (members.isEmpty()) {
            state = State.EMPTY;
            protocol = "";
            phaseTimeout.cancel();
            return;
        }
        state = State.SYNCING;
        protocol = electProtocol();
        phaseTimeout.restart(rebalanceTimeout());
        members.forEach(member -> member.answerJoin(joinResultOf(member)));
    }

    /** Drops those who hold the rebalance up: members that have not joined, or a leader that has not assigned. */
    private void onPhaseTimeout() {
        if (state == State.SYNCING) {
            forget(leader());
        } else {
            members().stream().filter(member -> !member.hasJoined()).forEach(this::forget);
        }
        rebalance();
    }

    private JoinResult joinResultOf(Member member) {
        return new JoinResult(
                NONE, generation, protocol, leader().id, member.id, member == leader() ? members() : List.of());
    }

    /** Each member votes for the first of its protocols that all the others know too. */
    private String electProtocol() {
        List<String> candidates = knownToAll(leader().attempt);
        Map<String, Integer> votes = new LinkedHashMap<>();
        for (Member member : members) {
            member.attempt.protocols().keySet().stream()
                    .filter(candidates::contains)
                    .findFirst()
                    .ifPresent(choice -> votes.merge(choice, 1, Integer::sum));
        }
        return Collections.max(votes.entrySet(), Map.Entry.comparingByValue()).getKey();
    }

    private void checkProtocols(JoinAttempt attempt) {
        boolean typeFits = members.isEmpty() || protocolType.equals(attempt.protocolType());
        if (!typeFits
                || attempt.protocols().size() > MAX_PROTOCOLS
                || attempt.protocolType().isEmpty()
                || knownToAll(attempt).isEmpty()) {
            throw new Refusal(INCONSISTENT_GROUP_PROTOCOL);
        }
    }

    private List<String> knownToAll(JoinAttempt attempt) {
        return attempt.protocols().keySet().stream()
                .filter(name -> members.stream()
                        .allMatch(member -> member.attempt.protocols().containsKey(name)))
                .toList();
    }

    private Duration rebalanceTimeout() {
        return members.stream()
                .map(member -> member.attempt.rebalanceTimeout())
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    private Member leader() {
        return members.iterator().next();
    }

    private Member currentMember(MemberIdentity identity) {
        Member member = member(identity.id(), identity.instanceId());
        if (identity.generation() != generation) throw new Refusal(ILLEGAL_GENERATION);
        return member;
    }

    private Member member(String id, @Nullable String instanceId) {
        Member member = instanceId == null ? byId.get(id) : byInstanceId.get(instanceId);
        if (member == null) throw new Refusal(UNKNOWN_MEMBER_ID);
        if (!member.id.equals(id)) throw new Refusal(FENCED_INSTANCE_ID);
        return member;
    }
}
