package io.sluice.apachetests;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Most tests have a variant for each kind of cluster. This runs those that {@code -Dquorums} names. */
public final class QuorumFilter implements ExecutionCondition {
    private static final Pattern QUORUM = Pattern.compile("quorum=([\\w+]+)");
    private static final List<String> CHOSEN =
            List.of(System.getProperty("quorums", "kraft,kraft+kip848").split(","));

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        Matcher quorum = QUORUM.matcher(context.getDisplayName());
        return quorum.find() && !CHOSEN.contains(quorum.group(1))
                ? ConditionEvaluationResult.disabled("-Dquorums does not name " + quorum.group(1))
                : ConditionEvaluationResult.enabled(null);
    }
}
