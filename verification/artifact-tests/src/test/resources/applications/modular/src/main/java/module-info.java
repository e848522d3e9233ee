module shop {
    requires io.sluice.producer;
}
