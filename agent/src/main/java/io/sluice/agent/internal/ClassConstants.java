package io.sluice.agent.internal;

import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.ClassReader;

/** A class's string literals, and the names of the methods and fields that it uses. */
record ClassConstants(Set<String> strings, Set<String> members) {
    private static final int STRING_TAG = 8;
    private static final int NAME_AND_TYPE_TAG = 12;

    static ClassConstants of(ClassReader classFile) {
        ClassConstants constants = new ClassConstants(new HashSet<>(), new HashSet<>());
        char[] buffer = new char[classFile.getMaxStringLength()];
        for (int i = 1; i < classFile.getItemCount(); i++) {
            int offset = classFile.getItem(i); // 0 for the second half of a long or a double
            int tag = offset == 0 ? 0 : classFile.readByte(offset - 1);
            if (tag == STRING_TAG) constants.strings.add(classFile.readUTF8(offset, buffer));
            if (tag == NAME_AND_TYPE_TAG) constants.members.add(classFile.readUTF8(offset, buffer));
        }
        return constants;
    }
}
