"""Gradio's own components in the page's colours, which static/base.css defines."""

from pathlib import Path

from gradio.themes import Base, LocalFont, sizes

STATIC = Path(__file__).parent / "static"

_COLOURS = {
    "--paper": ["body_background_fill", "background_fill_secondary"],
    "--surface": [
        "background_fill_primary",
        "block_background_fill",
        "input_background_fill",
        "input_background_fill_focus",
        "checkbox_background_color",
        "checkbox_label_background_fill",
        "button_secondary_background_fill",
    ],
    "--ink": ["body_text_color", "button_secondary_text_color", "checkbox_label_text_color"],
    "--muted": [
        "body_text_color_subdued",
        "block_title_text_color",
        "block_label_text_color",
        "block_info_text_color",
        "input_placeholder_color",
        "checkbox_border_color",
    ],
    "--rule": [
        "border_color_primary",
        "block_border_color",
        "input_border_color",
        "button_secondary_border_color",
    ],
    "--accent": [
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
    "--accent-wash": ["color_accent_soft", "button_secondary_background_fill_hover"],
    "--on-accent": ["button_primary_text_color", "button_primary_text_color_hover"],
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
        variable: f"var({colour})"
        for colour, names in _COLOURS.items()
        for name in names
        for variable in (name, f"{name}_dark")
        if hasattr(base, variable)
    }
    # Gradio paints the page with these before our styles have loaded.
    colours |= {"body_background_fill": "#faf9f6", "body_background_fill_dark": "#16191b"}
    return base.set(
        **colours,
        input_border_width="1px",
        button_border_width="1px",
        button_large_text_size="15px",
        button_small_text_size="13px",
        button_small_text_weight="400",
        block_title_text_size="13px",
    )
