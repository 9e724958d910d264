"""The named mistakes that the wrong options of choice stages stand for."""

CHOICE_MISTAKES: tuple[str, ...] = (
    *("causal_claim", "certain_not_predicted", "units_inverted", "roles_reversed"),
    *("extrapolation_trusted", "intercept_outside_data", "line_on_curve", "sign_for_strength"),
    *("steepness_for_strength", "r_squared_misread", "residual_side", "outlier_ignored"),
    *("sign_disagrees", "pairing_ignored", "data_misjudged", "roles_ignored"),
    *("direction_misread", "strength_misjudged", "association_missed", "pattern_in_noise"),
    *("curve_misnamed", "false_outlier", "outlier_pull_misjudged", "units_misassigned"),
    *("coefficient_misread", "least_squares_misread", "std_error_misread", "range_misread"),
    "cause_dismissed",
)
