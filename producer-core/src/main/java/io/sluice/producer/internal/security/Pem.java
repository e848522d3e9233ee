package io.sluice.producer.internal.security;

import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** One {@code -----BEGIN label-----} block. Line breaks may be missing, or be spaces or a written-out {@code \n}. */
final class Pem {
    private static final String BEGIN = "-----BEGIN ";
    private static final String DASHES = "-----";

    private final String label;
    private final String body;

    private Pem(String label, String body) {
        this.label = label;
        this.body = body;
    }

    /** Text between the blocks is skipped. A block that does not end, as in a half-written file, is an error. */
    static List<Pem> blocksOf(String text) throws GeneralSecurityException {
        List<Pem> blocks = new ArrayList<>();
        int begin = text.indexOf(BEGIN);
        while (begin >= 0) {
            int labelEnd = text.indexOf(DASHES, begin + BEGIN.length());
            if (labelEnd < 0) throw cutShort();
            String label = text.substring(begin + BEGIN.length(), labelEnd);
            int bodyStart = labelEnd + DASHES.length();
            int bodyEnd = text.indexOf(DASHES, bodyStart);
            if (bodyEnd < 0 || !text.startsWith("-----END " + label + DASHES, bodyEnd)) throw cutShort();
            blocks.add(new Pem(label, text.substring(bodyStart, bodyEnd)));
            begin = text.indexOf(BEGIN, bodyEnd);
        }
        return blocks;
    }

    /** At least one, in the order written. */
    static List<Certificate> certificatesOf(String text) throws GeneralSecurityException {
        CertificateFactory factory = CertificateFactory.getInstance("X.509");
        List<Certificate> certificates = new ArrayList<>();
        for (Pem block : blocksOf(text)) {
            if (block.label.endsWith("CERTIFICATE")) {
                certificates.add(factory.generateCertificate(new ByteArrayInputStream(block.bytes())));
            }
        }
        if (certificates.isEmpty()) throw new CertificateException("it holds no BEGIN CERTIFICATE block");
        return certificates;
    }

    static boolean appearsIn(String text) {
        return text.contains(BEGIN);
    }

    String label() {
        return label;
    }

    /** Whether OpenSSL's old scheme, announced in header lines, encrypts the block. */
    boolean hasLegacyEncryption() {
        return body.contains("DEK-Info:");
    }

    byte[] bytes() throws GeneralSecurityException {
        try {
            return Base64.getMimeDecoder().decode(body.replace("\\r", "").replace("\\n", ""));
        } catch (IllegalArgumentException e) {
            throw new GeneralSecurityException("a PEM block is not valid Base64");
        }
    }

    private static GeneralSecurityException cutShort() {
        return new GeneralSecurityException("a PEM block has no END line. The text is cut short, or a line of a"
                + " properties file lacks the '\\' that continues it");
    }
}
