//! The learners of Clark, Leiß, and Kanazawa and Yoshinaka.
