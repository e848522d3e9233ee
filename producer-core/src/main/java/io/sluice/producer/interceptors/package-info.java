/**
 * Ready-made interceptors: filter records, mask or transform values, stamp an id, count deliveries. They use only the
 * public API, so they also serve as examples; {@link io.sluice.producer.interceptors.FilterInterceptor} is the shortest.
 */
package io.sluice.producer.interceptors;
