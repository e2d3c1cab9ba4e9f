from ..pane import Pane


class FilesPane(Pane):
    BORDER_TITLE = "Files"
    can_focus = True
