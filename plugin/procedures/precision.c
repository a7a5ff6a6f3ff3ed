#include "plugin/procedures/precision.h"

/* A GimpPrecision is a GimpComponentType, which is a multiple of 100, plus 0 if it is linear. */
static GimpComponentType get_component_type(GimpPrecision precision)
{
    return (GimpComponentType)(precision / 100 * 100);
}

static bool is_integer(GimpPrecision precision)
{
    return get_component_type(precision) <= GIMP_COMPONENT_TYPE_U32;
}

static int count_significant_bits(GimpPrecision precision)
{
    switch (get_component_type(precision)) {
    case GIMP_COMPONENT_TYPE_U8:
        return 8;
    case GIMP_COMPONENT_TYPE_HALF:
        return 11;
    case GIMP_COMPONENT_TYPE_U16:
        return 16;
    case GIMP_COMPONENT_TYPE_FLOAT:
        return FLT_MANT_DIG;
    case GIMP_COMPONENT_TYPE_U32:
        return 32;
    default:
        return DBL_MANT_DIG;
    }
}

bool bp_precision_is_valid(int precision)
{
    g_autoptr(GEnumClass) precisions = g_type_class_ref(GIMP_TYPE_PRECISION);
    return g_enum_get_value(precisions, precision);
}

bool bp_precision_is_linear(GimpPrecision precision)
{
    return (int)precision == (int)get_component_type(precision);
}

double bp_precision_get_full_scale(GimpPrecision precision)
{
    return is_integer(precision) ? exp2(count_significant_bits(precision)) - 1 : 1;
}

bool bp_precision_is_equivalent(GimpPrecision a, GimpPrecision b)
{
    return get_component_type(a) == get_component_type(b) && bp_precision_is_linear(a) == bp_precision_is_linear(b);
}

bool bp_precision_is_reversible(GimpPrecision original, GimpPrecision current)
{
    if (bp_precision_is_equivalent(original, current))
        return true;
    /* Integers clip floats to 0..1. Bipole reads doubles as floats, so it needs no more than their digits. */
    if (!is_integer(original))
        return !is_integer(current) && count_significant_bits(current) >= FLT_MANT_DIG;
    return count_significant_bits(current) > count_significant_bits(original);
}

const char *bp_precision_get_name(GimpPrecision precision)
{
    G_GNUC_UNUSED g_autoptr(GEnumClass) precisions = g_type_class_ref(GIMP_TYPE_PRECISION);
    const char *name = "";
    gimp_enum_get_value(GIMP_TYPE_PRECISION, precision, nullptr, nullptr, &name, nullptr);
    return name;
}
