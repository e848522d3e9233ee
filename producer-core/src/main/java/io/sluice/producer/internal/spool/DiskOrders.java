package io.sluice.producer.internal.spool;

import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.metadata.BrokerError;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.producer.internal.spool.DiskTurn.Burying;
import io.sluice.producer.internal.spool.DiskTurn.Move;
import io.sluice.producer.internal.spool.DiskTurn.Placing;
import io.sluice.producer.internal.spool.DiskTurn.Read;
import io.sluice.spool.internal.log.Rejection;
import io.sluice.spool.internal.log.Spool;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gathers what the backlogs need of the disk, for its next turn. What found no room waits until some is freed. */
final class DiskOrders {
    final Set<SpooledPartition> toStore = new LinkedHashSet<>();
    final Set<SpooledPartition> toBury = new LinkedHashSet<>();
    final Set<SpooledTopic> toPlace = new LinkedHashSet<>();
    final List<Read> toRead = new ArrayList<>();

    final Set<SpooledPartition> toBuryOnceFreed = new LinkedHashSet<>();
    final Set<SpooledTopic> toPlaceOnceFreed = new LinkedHashSet<>();

    /** Cursors that the spool has taken, and the disk has not. */
    final Map<SpooledPartition, Move> unwritten = new LinkedHashMap<>();

    private final int requestBytes;

    DiskOrders(int requestBytes) {
        this.requestBytes = requestBytes;
    }

    boolean waitsForRoom() {
        return !(toBuryOnceFreed.isEmpty() && toPlaceOnceFreed.isEmpty() && unwritten.isEmpty());
    }

    void onRoomFreed() {
        toBury.addAll(toBuryOnceFreed);
        toPlace.addAll(toPlaceOnceFreed);
        toBuryOnceFreed.clear();
        toPlaceOnceFreed.clear();
    }

    /** Hands over the cursors alone, which is all that a spool that closes needs. */
    void addCursorsTo(DiskTurn turn) {
        for (SpooledPartition partition : toStore) {
            partition.handedRevision = partition.sequencer.revision();
            Move move = new Move(partition, partition.cursor(), partition.handedRevision);
            turn.moves.add(move);
            unwritten.put(partition, move);
        }
        toStore.clear();
        for (Move move : unwritten.values()) {
            turn.storesNumbers |= !move.cursor().numbered().isEmpty();
        }
    }

    void addAllTo(DiskTurn turn) {
        addCursorsTo(turn);
        turn.reads.addAll(toRead);
        toRead.clear();
        for (SpooledPartition partition : toBury) addBurying(partition, turn);
        toBury.clear();
        for (SpooledTopic topic : toPlace) addPlacing(topic, turn);
        toPlace.clear();
    }

    private static void addBurying(SpooledPartition partition, DiskTurn turn) {
        boolean isInDoubt = partition.sequencer.isHeadInDoubt();
        List<Rejection> rejections = new ArrayList<>();
        for (BrokerError error : partition.sequencer.refusedAtHead()) {
            RecordFailure failure = error.toFailure();
            rejections.add(new Rejection(failure.reason().name(), isInDoubt, failure.explanation()));
        }
        partition.isBeingBuried = !rejections.isEmpty();
        if (partition.isBeingBuried) {
            turn.buryings.add(new Burying(partition, partition.sequencer.settled(), rejections));
        }
    }

    private void addPlacing(SpooledTopic topic, DiskTurn turn) {
        Routes routes = topic.metadata().queues().routes();
        if (routes == null || topic.unplaced.records() == 0) return;
        Spool.Placer placer = (key, payloadBytes) ->
                routes.choose(Routes.ANY_PARTITION, key, 0, key == null ? -1 : key.length, payloadBytes);
        turn.placings.add(new Placing(topic, placer, topic.targetBytes(requestBytes)));
    }
}
