"""The page's colours and type. static/base.css takes its colours from here."""

from pathlib import Path

from gradio.themes import Base, LocalFont, sizes

STATIC = Path(__file__).parent / "static"

# Each colour, in light and in dark, with the variables that take it.
_COLOURS = {
    ("#faf9f6", "#16191b"): [
        "body_background_fill",
        "background_fill_primary",
        "background_fill_secondary",
    ],
    ("#ffffff", "#1e2225"): [
        "block_background_fill",
        "input_background_fill",
        "input_background_fill_focus",
        "checkbox_background_color",
        "checkbox_label_background_fill",
        "button_secondary_background_fill",
    ],
    ("#21262a", "#e4e6e4"): [
        "body_text_color",
        "button_secondary_text_color",
        "checkbox_label_text_color",
    ],
    ("#666d72", "#9ba3a7"): [
        "body_text_color_subdued",
        "block_title_text_color",
        "block_label_text_color",
        "block_info_text_color",
        "input_placeholder_color",
        "checkbox_border_color",
    ],
    ("#e3e0d8", "#32383c"): [
        "border_color_primary",
        "block_border_color",
        "input_border_color",
        "button_secondary_border_color",
    ],
    ("#1d6a69", "#74c4bd"): [
        "color_accent",
        "border_color_accent",
        "input_border_color_focus",
        "loader_color",
        "checkbox_background_color_selected",
        "checkbox_border_color_selected",
        "checkbox_border_color_focus",
        "button_primary_background_fill",
        "button_primary_background_fill_hover",
        "button_primary_border_color",
        "button_primary_border_color_hover",
        "button_secondary_border_color_hover",
    ],
    ("#e6f1ef", "#203634"): ["color_accent_soft", "button_secondary_background_fill_hover"],
    ("#ffffff", "#10201f"): ["button_primary_text_color", "button_primary_text_color_hover"],
}


def theme() -> Base:
    base = Base(
        primary_hue="teal",
        neutral_hue="stone",
        radius_size=sizes.radius_md,
        # Of the weights that Gradio bundles, only these two hold the Latin letters.
        font=[LocalFont("IBM Plex Sans", weights=(400, 700)), "system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    )
    colours = {
        variable: colour
        for (light, dark), names in _COLOURS.items()
        for name in names
        for variable, colour in ((name, light), (f"{name}_dark", dark))
        if hasattr(base, variable)
    }
    return base.set(
        **colours,
        input_border_width="1px",
        button_border_width="1px",
        button_large_text_size="15px",
        button_small_text_size="13px",
        button_small_text_weight="400",
        block_title_text_size="13px",
    )
