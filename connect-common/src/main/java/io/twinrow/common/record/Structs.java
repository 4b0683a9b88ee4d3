package io.twinrow.common.record;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Sets a field to a value that fits it by construction. {@code Struct.put} validates each value, and a nested struct's
 * all over again, which takes about an eighth of a worker's time.
 */
final class Structs {
    private static final @Nullable VarHandle VALUES = findValues();

    private Structs() {}

    static void set(Struct struct, Field field, @Nullable Object value) {
        if (VALUES == null) {
            struct.put(field, value);
        } else {
            ((@Nullable Object[]) VALUES.get(struct))[field.index()] = value;
        }
    }

    /** Null on a runtime whose Struct is built otherwise, which costs only speed. */
    private static @Nullable VarHandle findValues() {
        try {
            return MethodHandles.privateLookupIn(Struct.class, MethodHandles.lookup())
                    .findVarHandle(Struct.class, "values", Object[].class);
        } catch (ReflectiveOperationException | SecurityException e) {
            return null;
        }
    }
}
