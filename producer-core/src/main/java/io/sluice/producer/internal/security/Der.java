package io.sluice.producer.internal.security;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.security.spec.InvalidKeySpecException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** One ASN.1 value: just enough DER to open and rewrap private keys, for which Java 17 has no public parser. */
final class Der {
    static final int INTEGER = 0x02;
    static final int OCTET_STRING = 0x04;
    static final int SEQUENCE = 0x30;

    private static final int MAX_CHILDREN = 16;

    private final int tag;
    private final byte[] content;

    Der(int tag, byte[] content) {
        this.tag = tag;
        this.content = content;
    }

    static Der parse(byte[] encoded) throws InvalidKeySpecException {
        return new Der(SEQUENCE, encoded).child(0);
    }

    static Der sequenceOf(Der... children) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        for (Der child : children) {
            content.writeBytes(child.encoded());
        }
        return new Der(SEQUENCE, content.toByteArray());
    }

    boolean isSequence() {
        return tag == SEQUENCE;
    }

    byte[] bytes() {
        return content;
    }

    /** How object identifiers are compared. */
    String hex() {
        return HexFormat.of().formatHex(content);
    }

    int intValue() throws InvalidKeySpecException {
        if (tag != INTEGER || content.length == 0 || content.length > Integer.BYTES) throw malformed();
        return new BigInteger(content).intValue();
    }

    Der child(int index) throws InvalidKeySpecException {
        List<Der> children = children();
        if (index >= children.size()) throw malformed();
        return children.get(index);
    }

    List<Der> children() throws InvalidKeySpecException {
        List<Der> children = new ArrayList<>();
        int at = 0;
        while (at < content.length) {
            if (content.length - at < 2 || children.size() == MAX_CHILDREN) throw malformed();
            int childTag = content[at++] & 0xff;
            int length = content[at++] & 0xff;
            if (length >= 0x80) {
                int lengthBytes = length - 0x80;
                if (lengthBytes > 3 || lengthBytes > content.length - at) throw malformed();
                length = new BigInteger(1, content, at, lengthBytes).intValue();
                at += lengthBytes;
            }
            if (length > content.length - at) throw malformed();
            children.add(new Der(childTag, Arrays.copyOfRange(content, at, at + length)));
            at += length;
        }
        return children;
    }

    byte[] encoded() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        int lengthBytes = 1;
        if (content.length >= 0x80) {
            lengthBytes = Integer.BYTES - Integer.numberOfLeadingZeros(content.length) / Byte.SIZE;
            out.write(0x80 + lengthBytes);
        }
        for (int i = lengthBytes - 1; i >= 0; i--) {
            out.write(content.length >>> (i * Byte.SIZE));
        }
        out.writeBytes(content);
        return out.toByteArray();
    }

    private static InvalidKeySpecException malformed() {
        return new InvalidKeySpecException("the key is damaged");
    }
}
