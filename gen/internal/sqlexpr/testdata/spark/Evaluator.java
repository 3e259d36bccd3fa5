import java.util.LinkedList;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.*;
import org.apache.spark.unsafe.types.UTF8String;

/** Runs a query's projections on single rows. Spark's own Janino compiles it, so it has no generics or lambdas. */
public class Evaluator {
    private Dataset table;
    private InternalRow[] rows;

    public void load(Dataset table) {
        this.table = table;
        rows = table.queryExecution().executedPlan().executeCollect();
    }

    /**
     * Returns a line with the type, and one with a cell for each numbered row, spelled as program/cells.go spells it.
     * Returns nothing if Spark refuses the expression.
     */
    public String answer(String sql, String numbers) {
        String[] selection = {"(" + sql + "\n) AS result"};
        Dataset query;
        try {
            query = table.selectExpr(selection);
        } catch (Exception refusal) {
            return "";
        }
        LinkedList stages = compile(query);
        if (stages == null) {
            // A constant that fails stops the whole query. Left unfolded, it fails the rows that reach it.
            String setting = "spark.sql.optimizer.excludedRules";
            table.sparkSession().conf().set(setting, "org.apache.spark.sql.catalyst.optimizer.ConstantFolding");
            stages = compile(table.selectExpr(selection));
            table.sparkSession().conf().unset(setting);
        }
        DataType type = query.schema().fields()[0].dataType();
        StringBuilder cells = new StringBuilder(type.catalogString()).append('\n');
        for (String number : numbers.split(" ")) {
            InternalRow row = stages == null ? null : run(stages, rows[Integer.parseInt(number)]);
            cells.append(row == null ? "E" : spell(row.isNullAt(0) ? null : row.get(0, type), type)).append(' ');
        }
        return cells.toString().trim();
    }

    /** Has Spark generate the code that a query would run. Its interpreter differs from that in a few corners. */
    private static LinkedList compile(Dataset query) {
        LinkedList stages = new LinkedList();
        try {
            LogicalPlan plan = query.queryExecution().optimizedPlan();
            for (; plan instanceof Project; plan = ((Project) plan).child()) {
                Project project = (Project) plan;
                stages.addFirst(UnsafeProjection.create(project.projectList(), project.child().output()));
            }
        } catch (Exception failedConstant) {
            return null;
        }
        return stages;
    }

    private static InternalRow run(LinkedList stages, InternalRow row) {
        try {
            for (Object stage : stages) {
                row = ((UnsafeProjection) stage).apply(row);
            }
            return ((UnsafeRow) row).getSizeInBytes() > 1 << 27 ? null : row; // whether that fits is down to the heap
        } catch (Exception failure) {
            return null;
        } catch (OutOfMemoryError failure) {
            return null;
        }
    }

    private static String spell(Object value, DataType type) {
        if (value == null) return "N";
        if (value instanceof Float) return spell(Double.valueOf(((Float) value).doubleValue()), type);
        if (value instanceof Double) return "#" + Long.toHexString(Double.doubleToLongBits(((Double) value).doubleValue()));
        if (value instanceof Decimal) {
            return ((Decimal) value).toJavaBigDecimal().setScale(((DecimalType) type).scale()).unscaledValue().toString();
        }
        if (value instanceof UTF8String) return spell(((UTF8String) value).getBytes(), type);
        StringBuilder text = new StringBuilder();
        if (value instanceof byte[]) {
            text.append('\'');
            for (byte b : (byte[]) value) {
                if (b > ' ' && b < 127 && b != '%') text.append((char) b);
                else text.append('%').append(Integer.toHexString(b & 255 | 256).substring(1));
            }
        } else if (value instanceof MapData) {
            text.append(spell(((MapData) value).keyArray(), new ArrayType(((MapType) type).keyType(), true)));
            text.append(spell(((MapData) value).valueArray(), new ArrayType(((MapType) type).valueType(), true)));
        } else if (value instanceof ArrayData) {
            ArrayData list = (ArrayData) value;
            DataType element = ((ArrayType) type).elementType();
            text.append('[');
            for (int i = 0; i < list.numElements(); i++) {
                text.append(spell(list.isNullAt(i) ? null : list.get(i, element), element)).append(';');
            }
            text.append(']');
        } else if (value instanceof InternalRow) {
            InternalRow struct = (InternalRow) value;
            text.append('{');
            for (int i = 0; i < struct.numFields(); i++) {
                DataType member = ((StructType) type).fields()[i].dataType();
                text.append(spell(struct.isNullAt(i) ? null : struct.get(i, member), member)).append(';');
            }
            text.append('}');
        } else {
            text.append(value);
        }
        return text.toString();
    }
}
