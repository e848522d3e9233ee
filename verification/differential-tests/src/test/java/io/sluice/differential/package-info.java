/**
 * Plays one {@link io.sluice.differential.Story} with Apache's producer and with Sluice, each against a mini-broker of its
 * own, and reports where Sluice did worse. It uses only the supported APIs. Read {@code Story} first, then {@code StoryPlayer} and
 * {@code Comparison}; {@code StoryGenerator} makes a story from a seed.
 */
@NullMarked
package io.sluice.differential;

import org.jspecify.annotations.NullMarked;
