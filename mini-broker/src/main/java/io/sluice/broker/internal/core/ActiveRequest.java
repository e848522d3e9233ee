package io.sluice.broker.internal.core;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.base.Scheduler;
import io.sluice.broker.internal.fault.Effect;
import io.sluice.broker.internal.fault.RequestSummary;
import io.sluice.broker.internal.fault.Rule;
import io.sluice.broker.internal.fault.Target;
import io.sluice.broker.internal.handler.Handler;
import io.sluice.broker.internal.handler.RequestContext;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.SaslAuthenticateResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.time.Duration;
import java.util.function.Consumer;

/** One request on its way to its handler and back, through whatever fault strikes it. */
final class ActiveRequest {
    /** From this version of Produce on, the client does the waiting for a throttle (KIP-219). */
    private static final int FIRST_PRODUCE_THROTTLED_BY_CLIENT = 6;

    private final NodeServer server;
    private final Scheduler scheduler;
    private final NodeServer.Incarnation incarnation;
    private final Session session;
    private final RequestContext context;
    private final Handler handler;
    private short unknownErrorCode = ErrorCode.UNKNOWN_SERVER_ERROR.code();

    ActiveRequest(NodeServer server, Session session, RequestContext context, Handler handler) {
        this.server = server;
        this.scheduler = server.services.scheduler();
        this.incarnation = server.incarnation();
        this.session = session;
        this.context = context;
        this.handler = handler;
    }

    void begin(RequestSummary request) {
        Rule rule = server.services.faults().strike(request, handler::namesTarget);
        if (rule == null) {
            carryOut();
        } else {
            applyFault(rule);
        }
    }

    private void applyFault(Rule rule) {
        Effect effect = rule.effect();
        if (effect instanceof Effect.Fail fail) {
            fail(fail, rule.target());
        } else if (effect instanceof Effect.Disconnect disconnect) {
            insteadOfAnswer(disconnect.applied(), session::close);
        } else if (effect instanceof Effect.Reset) {
            session.reset();
        } else if (effect instanceof Effect.RefuseLogin refusal) {
            answer(new SaslAuthenticateResponse(
                    ErrorCode.SASL_AUTHENTICATION_FAILED, refusal.message(), new byte[0], 0));
        } else if (effect instanceof Effect.GoSilent silence) {
            insteadOfAnswer(silence.applied(), session::goSilent);
        } else if (effect instanceof Effect.Delay delay && delay.applied()) {
            carryOut(response -> after(delay.time(), () -> answer(response)));
        } else if (effect instanceof Effect.Delay delay) {
            after(delay.time(), this::carryOut);
        } else if (effect instanceof Effect.Hold hold) {
            if (hold.disconnect()) session.close();
            rule.hold(() -> incarnation.run(this::carryOut));
        } else if (effect instanceof Effect.ApplyLate late) {
            session.close();
            after(late.time(), this::carryOut);
        } else if (effect instanceof Effect.CutResponse) {
            carryOut(this::answerHalf);
        } else if (effect instanceof Effect.Throttle throttle) {
            throttle(throttle.time());
        } else {
            assert effect instanceof Effect.CutRequest : "no case for " + effect;
            session.close();
        }
    }

    private void throttle(Duration time) {
        context.throttle(time);
        if (context.header().apiKey() == ApiKey.PRODUCE
                && context.header().version() < FIRST_PRODUCE_THROTTLED_BY_CLIENT) {
            carryOut(response -> after(time, () -> answer(response)));
        } else {
            carryOut(response -> answer(response, () -> after(time, session::finishRequest)));
        }
    }

    private void fail(Effect.Fail fail, Target target) {
        if (fail.error() == ErrorCode.UNKNOWN_SERVER_ERROR) unknownErrorCode = fail.code();
        if (fail.applied()) {
            carryOut(response -> answer(handler.failAfterApplying(response, target, fail.error())));
        } else if (target.topic() != null) {
            context.refuseWithin(target, fail.error());
            carryOut();
        } else {
            answer(handler.refuse(fail.error()));
        }
    }

    private void insteadOfAnswer(boolean applied, Runnable ending) {
        if (applied) carryOut(response -> {});
        ending.run();
    }

    private void carryOut() {
        carryOut(this::answer);
    }

    private void carryOut(Consumer<Response> then) {
        Consumer<Response> reply = response -> incarnation.run(() -> then.accept(response));
        try {
            handler.handle(reply);
        } catch (Refusal refusal) {
            reply.accept(handler.refuse(refusal.error()));
        }
    }

    private void answer(Response response) {
        answer(response, session::finishRequest);
    }

    private void answer(Response response, Runnable next) {
        if (handler.isAnswered()) {
            Duration delay = context.header().apiKey() == ApiKey.PRODUCE
                    ? server.services.cluster().produceDelay()
                    : Duration.ZERO;
            session.send(Frames.response(context.header(), response, unknownErrorCode), delay);
        }
        if (handler.endsConnection(response)) {
            session.close();
        } else {
            next.run();
        }
    }

    private void answerHalf(Response response) {
        if (handler.isAnswered()) session.sendHalf(Frames.response(context.header(), response));
        session.close();
    }

    private void after(Duration delay, Runnable work) {
        scheduler.after(delay, () -> incarnation.run(work));
    }
}
