def probe_drawn_option(shake, box):
    original_box = dict(box)
    option = shake(box)
    return option if box == original_box else "an option, but changed the box"


def probe_updated_boxes(reinforce, boxes, drawn_beads, change):
    reinforce(boxes, drawn_beads, change)
    return boxes
