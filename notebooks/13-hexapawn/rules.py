def probe_drawn_bead(draw_bead, boxes, board):
    bead_count = sum(map(len, boxes.values()))
    bead = draw_bead(boxes, board)
    return bead if sum(map(len, boxes.values())) == bead_count else "a bead that is now missing from its box"


def probe_updated_boxes(punish, boxes, drawn_beads):
    punish(boxes, drawn_beads)
    return boxes
