/** Ready-made interceptors: filter records, mask or transform values, stamp an id, count deliveries. */
package io.sluice.producer.interceptors;
